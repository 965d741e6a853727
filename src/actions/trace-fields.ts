import { z } from "zod";
import type { Trace } from "../chain/failure.ts";
import { shownLogs } from "../chain/program-logs.ts";
import type { Parsed } from "./define.ts";

// What a program's developer needs of a transaction, landed or simulated.

export const TRACE_INPUT = { logs: z.boolean().optional().describe("Add program logs") };
export const TRACE_OUTPUT = { computeUnits: z.number().optional(), logs: z.array(z.string()).optional() };

export function traceFields({ logs, units }: Trace, withLogs = false): Parsed<typeof TRACE_OUTPUT> {
  return { computeUnits: units == null ? undefined : Number(units), logs: withLogs ? shownLogs(logs) : undefined };
}
