import type { Listing } from "../actions/schemas.ts";
import { argumentNames } from "../actions/usage.ts";
import { openPurser } from "../mcp/purser.ts";
import type { Invocation } from "./command.ts";
import { findTool } from "./find-tool.ts";

function printArguments({ tool }: Listing): void {
  for (const [name, schema] of Object.entries(tool.inputSchema.properties)) {
    const choices = schema.enum ? `. One of: ${schema.enum.join(", ")}` : "";
    const fallback = schema.default === undefined ? "" : `. Default: ${schema.default}`;
    console.log(`    ${name}: ${schema.description}${choices}${fallback}`);
  }
}

export async function run(
  { configuration }: Invocation,
  toolName: string | undefined,
  options: { all?: boolean; json?: boolean },
): Promise<void> {
  const purser = await openPurser(configuration());
  await purser.close();
  const on = purser.listings;
  const listed = options.all ? purser.allListings : on;
  const shown = toolName ? [findTool(purser.allListings, toolName)] : listed;
  if (options.json) {
    const tools = shown.map(({ tool }) => tool);
    return console.log(JSON.stringify(tools, null, 2));
  }

  for (const name of new Set(shown.map(({ toolset }) => toolset))) {
    console.log(name);
    for (const listing of shown.filter(({ toolset }) => toolset === name)) {
      const { tool } = listing;
      const state = on.some((other) => other.tool.name === tool.name) ? "" : " (off)";
      console.log(`  ${tool.name}(${argumentNames(tool.inputSchema)})${state}\n      ${tool.description}`);
      if (toolName) printArguments(listing);
    }
  }
  const hidden = toolName ? 0 : purser.allListings.length - shown.length;
  if (hidden > 0) console.log(`\n${hidden} more are off. List them with --all; PURSER_TOOLSETS chooses.`);
}
