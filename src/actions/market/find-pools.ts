import { isAddress } from "../../core/address.ts";
import { mostFirst } from "../../core/figures.ts";
import { searchPools } from "../../tools/coingecko/pools.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import { listPools, POOL_LIST, poolLimit } from "./pool-list.ts";
import { searchText } from "./shared.ts";

export const findPools = defineRead({
  name: "find_pools",
  title: "Find pools",
  description:
    "Look up a token or pool: its DEX pools, deepest first, with mint, price and liquidity. Gives the address for get_pool_trades.",
  toolset: "market",
  network: "mainnet",
  input: { query: searchText("Name, symbol, mint or pool address"), limit: poolLimit },
  output: POOL_LIST,
  untrusted: ["name"],
  examples: [
    { request: "Where does dogwifhat trade?", input: { query: "dogwifhat" } },
    { request: "Which pools hold this token?", input: { query: EXAMPLE.mint, limit: 3 } },
  ],
  async run({ query, limit }, context) {
    const found = await searchPools(context, query);
    const pools = mostFirst(found.value, (pool) => (pool.address === query ? Number.MAX_VALUE : pool.liquidityUsd));
    const note = isAddress(query)
      ? "Prices are of each pool's baseToken."
      : "Anyone can copy a name: different baseToken addresses are different tokens.";
    const whenEmpty = "No mainnet pool matches. Check the spelling, or give the mint address.";
    return listPools({ ...found, value: pools }, { limit, changeOver: "24h", note, whenEmpty });
  },
});
