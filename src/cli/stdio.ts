import { openPurser } from "../mcp/purser.ts";
import { serveOnStdio } from "../mcp/stdio.ts";
import type { Invocation } from "./command.ts";

export async function run({ configuration }: Pick<Invocation, "configuration">): Promise<void> {
  serveOnStdio(await openPurser(configuration()));
}
