import { getNewPools as fetchNewPools } from "../../tools/coingecko/pools.ts";
import { defineRead } from "../define.ts";
import { listPools, POOL_LIST, poolLimit } from "./pool-list.ts";

export const getNewPools = defineRead({
  name: "get_new_pools",
  title: "Newest pools",
  description: "The newest DEX pools on Solana: fresh token launches. For what is popular, use get_trending_pools.",
  toolset: "market",
  network: "mainnet",
  input: { limit: poolLimit },
  output: POOL_LIST,
  untrusted: ["name"],
  examples: [{ request: "Which tokens have just launched?", input: {} }],
  async run({ limit }, context) {
    return listPools(await fetchNewPools(context), {
      limit,
      changeOver: "24h",
      note: "Anyone can open a pool, and nobody has vetted these. Use check_token before trading.",
      whenEmpty: "CoinGecko lists no new pools at the moment. Try again in a minute.",
    });
  },
});
