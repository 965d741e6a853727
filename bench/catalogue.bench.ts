import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { POOL } from "../test/market/stand-in.ts";
import { spawnPurser } from "../test/support/purser.ts";
import { benchmark } from "./support/figures.ts";
import { marketSettings } from "./support/market.ts";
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

benchmark("catalogue: 300 trades from get_pool_trades, in o200k tokens", async (record) => {
  const purser = await spawnPurser(await marketSettings());
  const { content, structuredContent } = await purser.raw("get_pool_trades", { poolAddress: POOL });
  record("300 trades as text", encode(content[0].text).length, { unit: "tokens", atMost: 1200 });
  record("300 trades as structured content", encode(JSON.stringify(structuredContent)).length, {
    unit: "tokens",
    atMost: 1300,
  });
});
