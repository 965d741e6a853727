import { destination, type Logger, pino, stdTimeFunctions } from "pino";
import { redact } from "./secrets.ts";

/** JSON lines on stderr, because stdout belongs to JSON-RPC. */
export const log: Logger = pino(
  {
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
    hooks: { streamWrite: redact },
  },
  destination({ fd: 2, sync: true }),
);
