import { argumentNames } from "../actions/usage.ts";
import { openPurser } from "../mcp/purser.ts";
import type { Invocation } from "./command.ts";

export async function run({ configuration }: Invocation, options: { all?: boolean; json?: boolean }): Promise<void> {
  const purser = await openPurser(configuration());
  await purser.close();
  const shown = options.all ? purser.allListings : purser.listings;
  if (options.json)
    return console.log(
      JSON.stringify(
        shown.map(({ tool }) => tool),
        null,
        2,
      ),
    );

  for (const name of new Set(shown.map(({ toolset }) => toolset))) {
    console.log(name);
    for (const listing of shown.filter(({ toolset }) => toolset === name)) {
      const { tool } = listing;
      const state = purser.listings.includes(listing) ? "" : " (off)";
      console.log(`  ${tool.name}(${argumentNames(tool.inputSchema)})${state}\n      ${tool.description}`);
    }
  }
  const hidden = purser.allListings.length - shown.length;
  if (hidden > 0) console.log(`\n${hidden} more are off. List them with --all; PURSER_TOOLSETS chooses.`);
}
