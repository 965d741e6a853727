import { openPurser } from "../mcp/purser.ts";
import { reserveStdout, serveOnStdio } from "../mcp/stdio.ts";
import type { Invocation } from "./command.ts";
import { limitHeapGrowth } from "./heap.ts";

const EXIT_GRACE_MS = 3000;
/** After the start, which would otherwise lose Node's cache of its own compiled code. */
const LIMIT_HEAP_AFTER_MS = 1000;

export async function run({ configuration }: Invocation): Promise<void> {
  reserveStdout();
  const purser = await openPurser(configuration(), {}, { isServer: true });
  if (process.stdin.isTTY)
    console.error("Waiting for an MCP host on stdin. Press Ctrl+C to stop; purser --help lists the commands.");
  setTimeout(limitHeapGrowth, LIMIT_HEAP_AFTER_MS).unref();
  const connection = serveOnStdio(purser);
  // Left to Node, a signal would end the process before the journal is closed.
  const signalled = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  await Promise.race([connection.closed, signalled.then(() => connection.close())]);
  // Nothing may outlive the host, not even a plugin's timer. The journal carries unsettled work to the next start.
  setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  await purser.close();
}
