import { z } from "zod";
import { attempt, missing } from "../../core/attempt.ts";
import { getCoins, getGlobalMarket } from "../../tools/coingecko/markets.ts";
import { defineRead } from "../define.ts";
import { figure, SOURCED } from "../market/shared.ts";
import { coinRows } from "./coins.ts";

export const getMarketOverview = defineRead({
  name: "get_market_overview",
  title: "Crypto market overview",
  description:
    "The whole crypto market: total value, volume, dominance, and BTC, ETH and SOL over 24 hours. For a Solana token, use get_token_prices.",
  toolset: "discovery",
  network: "mainnet",
  input: {},
  output: {
    ...SOURCED,
    marketCapUsd: figure,
    marketCapChange24hPercent: figure,
    volume24hUsd: figure,
    dominancePercent: z.object({ btc: figure, eth: figure, sol: figure }),
    updatedAt: z.string().nullable(),
    changeOver: z.string(),
    coins: coinRows,
    unavailable: z.array(z.string()),
  },
  untrusted: ["name", "symbol"],
  examples: [{ request: "How is the market doing?", input: {} }],
  async run(_input, context) {
    const [{ value: totals, ...freshness }, { value: majors, failure }] = await Promise.all([
      getGlobalMarket(context),
      attempt(context, (call) => getCoins(call, "24h", ["bitcoin", "ethereum", "solana"])),
    ]);
    return {
      ...freshness,
      ...totals,
      ageSeconds: Math.max(freshness.ageSeconds, majors?.ageSeconds ?? 0),
      stale: freshness.stale ?? majors?.stale,
      changeOver: "24h",
      coins: majors?.value ?? [],
      unavailable: failure ? [missing("Coin prices", failure)] : [],
    };
  },
});
