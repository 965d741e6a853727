import { Console } from "node:console";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Purser } from "./purser.ts";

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
  const transport = new StdioServerTransport();
  const { close } = serveStdio(() => purser.mcpServer(), { transport });
  const cancelCalls = transport.onclose;
  const closed = new Promise<void>((resolve) => {
    transport.onclose = () => resolve(cancelCalls?.());
  });
  return { closed, close };
}
