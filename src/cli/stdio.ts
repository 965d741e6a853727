import { openPurser } from "../mcp/purser.ts";
import { reserveStdout, serveOnStdio } from "../mcp/stdio.ts";
import type { Invocation } from "./command.ts";

const EXIT_GRACE_MS = 3000;

export async function run({ configuration }: Invocation): Promise<void> {
  reserveStdout();
  const purser = await openPurser(configuration());
  if (process.stdin.isTTY)
    console.error("Waiting for an MCP host on stdin. Press Ctrl+C to stop; purser --help lists the commands.");
  await serveOnStdio(purser).closed;
  // Nothing may outlive the host, not even a plugin's timer. The journal carries unsettled work to the next start.
  setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  await purser.close();
}
