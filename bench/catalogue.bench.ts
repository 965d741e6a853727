import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { benchmark } from "./support/figures.ts";
import { PEER, purserWith, spawnAndList } from "./support/programs.ts";

async function catalogueOf(program) {
  const { tools, close } = await spawnAndList(program);
  await close();
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return { tools: tools.length, tokens: encode(JSON.stringify(shown)).length };
}

benchmark("catalogue: names, descriptions and input schemas, in o200k tokens", async (record) => {
  const { tools, tokens } = await catalogueOf(purserWith());
  record("Default toolsets", tools, { unit: "tools", atMost: 26 });
  record("Default toolsets", tokens, { unit: "tokens", atMost: 3500 });

  const others = { "Every toolset": purserWith({ PURSER_TOOLSETS: "all" }), ...(PEER && { Peer: PEER }) };
  for (const [name, program] of Object.entries(others)) {
    const other = await catalogueOf(program);
    record(name, other.tokens, { unit: "tokens", detail: `${other.tools} tools` });
  }
});
