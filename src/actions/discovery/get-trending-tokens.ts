import { z } from "zod";
import { getTrendingCoins } from "../../tools/coingecko/markets.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { SOURCED } from "../market/shared.ts";
import { ALL_CHAINS, coinRows } from "./coins.ts";

export const getTrendingTokens = defineRead({
  name: "get_trending_tokens",
  title: "Most searched coins",
  description:
    "The coins most searched for on CoinGecko, on any chain. For what is being traded on Solana, use get_trending_pools.",
  toolset: "discovery",
  network: "mainnet",
  input: { limit: fields.limit(15, 15) },
  output: { ...SOURCED, changeOver: z.string(), tokens: coinRows },
  untrusted: ["name", "symbol"],
  examples: [{ request: "Which coins are people searching for?", input: {} }],
  async run({ limit }, context) {
    const { value: coins, ...freshness } = await getTrendingCoins(context);
    const note =
      coins.length > 0 ? `Ranked by searches. ${ALL_CHAINS}` : "CoinGecko lists no trending coins. Try again later.";
    return { ...freshness, note, changeOver: "24h", tokens: coins.slice(0, limit) };
  },
});
