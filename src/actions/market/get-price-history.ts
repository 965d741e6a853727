import { z } from "zod";
import { mostFirst, roundPrice, roundUsd } from "../../core/figures.ts";
import { isoTime } from "../../core/lenient.ts";
import type { ServiceCall } from "../../core/services.ts";
import type { Candle } from "../../tools/chart/candle.ts";
import {
  type CandleSummary,
  getCandles,
  INTERVALS,
  intervalMs,
  summariseCandles,
} from "../../tools/coingecko/candles.ts";
import { getTokenPools } from "../../tools/coingecko/pools.ts";
import { defineRead, type Parsed } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { figure, mainnetMint, SOURCED } from "./shared.ts";

const prices = { open: z.number(), high: z.number(), low: z.number(), close: z.number() };
const candleRow = { time: z.string(), ...prices, volumeUsd: figure };

/** A mint's deepest pool among those that trade: liquidity alone can be staged. Any other address is a pool. */
async function choosePool(call: ServiceCall, address: string): Promise<{ pool: string; token?: string }> {
  const { value } = await getTokenPools(call, address);
  const pools = value.filter(({ baseToken, quoteToken }) => baseToken === address || quoteToken === address);
  const trading = pools.filter(({ volume24hUsd }) => volume24hUsd);
  const [deepest] = mostFirst(trading.length > 0 ? trading : pools, ({ liquidityUsd }) => liquidityUsd);
  return deepest ? { pool: deepest.address, token: address } : { pool: address };
}

function asRow({ startMs, open, high, low, close, volumeUsd }: Candle): Parsed<typeof candleRow> {
  return {
    time: isoTime(startMs),
    open: roundPrice(open),
    high: roundPrice(high),
    low: roundPrice(low),
    close: roundPrice(close),
    volumeUsd: roundUsd(volumeUsd),
  };
}

function explain(summary: CandleSummary | null, isChosen: boolean): string {
  if (!summary) return "CoinGecko has no candles for this pool. find_pools shows where a token trades.";
  const where = isChosen ? "the token's deepest active pool" : "this pool";
  const gaps = summary.emptyIntervals > 0 ? " An interval without trades has no candle." : "";
  return `Prices are in USD, and volume is of ${where} alone. Times are when each candle began.${gaps}`;
}

export const getPriceHistory = defineRead({
  name: "get_price_history",
  title: "Price history and chart",
  description:
    "Past USD prices of a token or pool: change, high, low, candles, and a chart if asked. For the price now, use get_token_prices.",
  toolset: "market",
  network: "mainnet",
  input: {
    address: fields.token("Pool, mint, or SOL, USDC…"),
    interval: z.enum(INTERVALS).default("1h").describe("Candle size"),
    limit: fields.limit(24, 366, "Candles"),
    chart: z.boolean().optional().describe("Add a PNG"),
  },
  output: {
    ...SOURCED,
    pool: z.string(),
    token: z.string().nullable(),
    symbol: z.string().nullable(),
    interval: z.string(),
    summary: z
      .object({
        from: z.string(),
        to: z.string(),
        ...prices,
        changePercent: z.number(),
        volumeUsd: z.number(),
        emptyIntervals: z.number(),
      })
      .nullable(),
    candles: z.array(z.object(candleRow)),
  },
  untrusted: ["symbol"],
  examples: [
    { request: "How has this token done today?", input: { address: EXAMPLE.mint } },
    {
      request: "Chart this pool over a month",
      input: { address: EXAMPLE.pool, interval: "1d", limit: 30, chart: true },
    },
  ],
  async run({ address, interval, limit, chart }, context) {
    const { pool, token } = await choosePool(context, mainnetMint(address));
    const { value, ...freshness } = await getCandles(context, pool, { interval, limit, token });
    const candles = value.candles.slice(-limit);
    const priced = value.tokens.find((side, index) => (token ? side?.address === token : index === 0));
    const summary = summariseCandles(candles, interval);
    if (chart && summary) {
      const { drawCandleChart } = await import("../../tools/chart/candle-chart.ts");
      const change = `${summary.changePercent > 0 ? "+" : ""}${summary.changePercent}%`;
      const title = `${priced?.symbol || "Token"}   ${change}`;
      const caption = `${interval} candles · pool ${pool.slice(0, 8)}… · ${freshness.source}`;
      context.attachImage(drawCandleChart({ title, caption, candles, intervalMs: intervalMs(interval) }));
    }
    return {
      ...freshness,
      note: explain(summary, !!token),
      pool,
      token: token ?? priced?.address ?? null,
      symbol: priced?.symbol ?? null,
      interval,
      summary,
      candles: candles.map(asRow),
    };
  },
});
