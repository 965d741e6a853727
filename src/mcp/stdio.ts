import { Console } from "node:console";
import { INVALID_REQUEST } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { capMessages } from "./message-cap.ts";
import type { Purser } from "./purser.ts";

/** The SDK's own limit, past which its transport would close. */
const MOST_MEGABYTES = 10;

/** One `console.log` in a plugin would break the host's connection. */
export function reserveStdout(): void {
  globalThis.console = new Console(process.stderr);
}

export interface StdioConnection {
  /** Resolves when either side has closed. */
  closed: Promise<void>;
  close(): Promise<void>;
}

export function serveOnStdio(purser: Purser): StdioConnection {
  const input = capMessages(MOST_MEGABYTES * 1024 * 1024, (id) => {
    const message = `The message is over ${MOST_MEGABYTES} MB, and was not read. Pass a long list as a file.`;
    transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } }).catch(() => {});
  });
  process.stdin.on("error", () => input.end()).pipe(input);
  const transport = new StdioServerTransport(input);
  const { close } = serveStdio(() => purser.mcpServer(), { transport });
  const cancelCalls = transport.onclose;
  const closed = new Promise<void>((resolve) => {
    transport.onclose = () => {
      process.stdin.unpipe(input);
      resolve(cancelCalls?.());
    };
  });
  return { closed, close };
}
