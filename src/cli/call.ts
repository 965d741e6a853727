import { text as readAll } from "node:stream/consumers";
import { PurserError } from "../core/errors.ts";
import { openPurser } from "../mcp/purser.ts";
import { textOf } from "../mcp/render.ts";
import type { Invocation } from "./command.ts";
import { findTool } from "./find-tool.ts";

/** Never repeats the text or the parser's message, either of which may hold a secret. */
function parseObject(json: string): Record<string, unknown> {
  try {
    const value = JSON.parse(json);
    if (value?.constructor === Object) return value;
  } catch {}
  const remedy = `Quote them whole, like '{"token":"SOL"}', or give - and pass them on stdin.`;
  throw new PurserError("INVALID_INPUT", "The arguments are not a JSON object.", remedy);
}

export async function run(
  invocation: Invocation,
  name: string,
  json = "{}",
  options: { text?: boolean } = {},
): Promise<number> {
  const given = parseObject(json === "-" ? await readAll(process.stdin) : json);
  const { settings, key } = invocation.configuration();
  // The approval page would end with this process; `purser approve` or the console decides instead.
  const purser = await openPurser({ settings: { ...settings, openBrowser: false }, key });
  try {
    const { tool } = findTool(purser.allListings, name);
    const result = await purser.call(tool.name, given, { id: "command line" });
    if (!result.structuredContent) console.error(textOf(result));
    else console.log(options.text ? textOf(result) : JSON.stringify(result.structuredContent, null, 2));
    return result.isError ? 1 : 0;
  } finally {
    await purser.close();
  }
}
