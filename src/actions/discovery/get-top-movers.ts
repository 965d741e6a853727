import { z } from "zod";
import { mostFirst } from "../../core/figures.ts";
import { type Fetched, type ServiceCall, serviceFailure } from "../../core/services.ts";
import { tierOf } from "../../tools/coingecko/client.ts";
import {
  getCoins,
  getRankedMovers,
  LARGEST_COINS,
  type Movers,
  PERIODS,
  type Period,
} from "../../tools/coingecko/markets.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { SOURCED } from "../market/shared.ts";
import { ALL_CHAINS, coinRows } from "./coins.ts";

/** The floor that CoinGecko's own ranking uses. */
const LEAST_VOLUME_USD = 50_000;
const DERIVED = `CoinGecko's own ranking needs a paid plan. This one is derived from the ${LARGEST_COINS} largest coins by market cap, among those with $${LEAST_VOLUME_USD} of daily volume.`;

async function rankedIfPaid(call: ServiceCall, period: Period): Promise<Fetched<Movers> | undefined> {
  if (tierOf(call.services.settings) !== "pro") return undefined;
  return getRankedMovers(call, period).catch((error) => {
    if (serviceFailure(error).code === "UNSUPPORTED") return undefined;
    throw error;
  });
}

async function derive(call: ServiceCall, period: Period): Promise<Fetched<Movers>> {
  const { value: coins, ...freshness } = await getCoins(call, period);
  const traded = coins.filter(({ volume24hUsd }) => (volume24hUsd ?? 0) >= LEAST_VOLUME_USD);
  const ranked = mostFirst(traded, ({ changePercent }) => changePercent);
  const gainers = ranked.filter(({ changePercent }) => (changePercent ?? 0) > 0);
  const losers = ranked.filter(({ changePercent }) => (changePercent ?? 0) < 0).reverse();
  return { ...freshness, value: { gainers, losers } };
}

export const getTopMovers = defineRead({
  name: "get_top_movers",
  title: "Top gainers and losers",
  description:
    "The coins that rose and fell most, on any chain. For small Solana tokens, use get_trending_pools; for the whole market, get_market_overview.",
  toolset: "discovery",
  network: "mainnet",
  input: {
    duration: z.enum(PERIODS).default("24h").describe("Period of the change"),
    limit: fields.limit(10, 30, "Coins each way"),
  },
  output: { ...SOURCED, derived: z.boolean(), changeOver: z.string(), gainers: coinRows, losers: coinRows },
  untrusted: ["name", "symbol"],
  examples: [{ request: "What rose and fell most this week?", input: { duration: "7d" } }],
  async run({ duration, limit }, context) {
    const ranked = await rankedIfPaid(context, duration);
    const { value, ...freshness } = ranked ?? (await derive(context, duration));
    return {
      ...freshness,
      note: ranked ? ALL_CHAINS : `${DERIVED} ${ALL_CHAINS}`,
      derived: !ranked,
      changeOver: duration,
      gainers: value.gainers.slice(0, limit),
      losers: value.losers.slice(0, limit),
    };
  },
});
