import { z } from "zod";
import { DURATIONS, getTrendingPools as fetchTrendingPools } from "../../tools/coingecko/pools.ts";
import { defineRead } from "../define.ts";
import { listPools, POOL_LIST, poolLimit } from "./pool-list.ts";

export const getTrendingPools = defineRead({
  name: "get_trending_pools",
  title: "Trending pools",
  description:
    "What is hot on Solana now: trending DEX pools with price, change, liquidity and volume. For one token, use find_pools.",
  toolset: "market",
  network: "mainnet",
  input: {
    duration: z.enum(DURATIONS).default("24h").describe("Trend window"),
    limit: poolLimit,
  },
  output: POOL_LIST,
  untrusted: ["name"],
  examples: [
    { request: "What is trending on Solana?", input: {} },
    { request: "Show the five hottest pools of the last hour", input: { duration: "1h", limit: 5 } },
  ],
  async run({ duration, limit }, context) {
    return listPools(await fetchTrendingPools(context, duration), {
      limit,
      changeOver: duration,
      note: "CoinGecko's order mixes site visits with trading. It ranks neither volume nor risk.",
      whenEmpty: "CoinGecko lists no trending pools for this window. Try another duration, or get_new_pools.",
    });
  },
});
