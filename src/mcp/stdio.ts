import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Purser } from "./purser.ts";

export function serveOnStdio(purser: Purser): void {
  serveStdio(() => purser.mcpServer());
}
