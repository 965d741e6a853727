import { z } from "zod";
import { mostFirst, roundPrice, roundUsd } from "../../core/figures.ts";
import {
  flowBars,
  isOnBothSides,
  summariseTrades,
  type TradeSummary,
  tradersOf,
} from "../../tools/coingecko/trade-summary.ts";
import { getPoolTrades as fetchPoolTrades, TRADE_CAP, type Trade } from "../../tools/coingecko/trades.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { describeSpan, figure, mainnetMint, SOURCED } from "./shared.ts";

const LATEST = 5;
const LEADERS = { topTraders: 3, onBothSides: 3, largestTrades: 3 };
/** For a capped list that is asked for with no `limit`. A trade's row costs 140 tokens, and a trader's 60. */
const FEWER_LEADERS = { topTraders: 2, onBothSides: 1, largestTrades: 1 };
const ROWS_IN_THE_VIEW = 8;

const flow = { buys: z.number(), sells: z.number(), buyVolumeUsd: z.number(), sellVolumeUsd: z.number() };
const traderRows = z.array(z.object({ trader: z.string(), ...flow }));
const tradeRows = z.array(
  z.object({
    time: z.string(),
    side: z.enum(["buy", "sell"]),
    volumeUsd: figure,
    amount: z.string().nullable(),
    priceUsd: figure,
    trader: z.string().nullable(),
    signature: z.string(),
  }),
);

function rounded(trade: Trade): Trade {
  return { ...trade, volumeUsd: roundUsd(trade.volumeUsd), priceUsd: roundPrice(trade.priceUsd) };
}

function coverage({ from, to }: TradeSummary, capped: boolean, minVolumeUsd: number | undefined): string {
  const which = minVolumeUsd ? `trades of $${minVolumeUsd} or more` : "trades";
  if (!from || !to) {
    const among = capped ? `among the latest ${TRADE_CAP}` : "in the past 24 hours";
    return `CoinGecko has no ${which} for this pool ${among}. find_pools shows where a token trades.`;
  }
  if (!capped) return `The summary covers the ${which} that CoinGecko gives for the past 24 hours.`;
  const span = describeSpan(Date.parse(to) - Date.parse(from));
  return `CoinGecko stops at the latest ${TRADE_CAP} trades, so the summary covers ${span}, not a whole day.`;
}

export const getPoolTrades = defineRead({
  name: "get_pool_trades",
  title: "Trades in a pool",
  description:
    "Who is buying and selling in a pool: net flow, top traders, largest and latest trades, from its last 300. Get the pool from find_pools.",
  toolset: "market",
  network: "mainnet",
  input: {
    poolAddress: fields.plainAddress("Pool address, not a mint"),
    token: fields.token("Mint that buy and sell refer to. Default: base token").optional(),
    minVolumeUsd: z.number().min(0).optional().describe("Skip smaller trades"),
    limit: z.int().min(1).max(TRADE_CAP).optional().meta({ default: LATEST, description: "Latest trades to list" }),
  },
  output: {
    ...SOURCED,
    pool: z.string(),
    token: z.string().nullable(),
    summary: z.object({
      trades: z.number(),
      ...flow,
      netFlowUsd: z.number(),
      traders: z.number(),
      buyers: z.number(),
      sellers: z.number(),
      tradersOnBothSides: z.number(),
      vwapUsd: figure,
      from: z.string().nullable(),
      to: z.string().nullable(),
      capped: z.boolean(),
    }),
    topTraders: traderRows,
    onBothSides: traderRows,
    largestTrades: tradeRows,
    trades: tradeRows,
  },
  examples: [
    { request: "Who is buying in this pool?", input: { poolAddress: EXAMPLE.pool } },
    { request: "Any whale trades here?", input: { poolAddress: EXAMPLE.pool, minVolumeUsd: 10_000, limit: 10 } },
  ],
  async run({ poolAddress: pool, token, minVolumeUsd, limit: asked }, context) {
    const filter = { token: token && mainnetMint(token), minVolumeUsd };
    const { value, ...freshness } = await fetchPoolTrades(context, pool, filter);
    const { trades, capped } = value;
    const traders = mostFirst(tradersOf(trades), (trader) => trader.buyVolumeUsd + trader.sellVolumeUsd);
    const summary = summariseTrades(trades, traders);
    const largest = mostFirst(trades, ({ volumeUsd }) => volumeUsd);
    const limit = asked ?? LATEST;
    const isBrief = capped && asked === undefined && trades.length > 0;
    const leaders = isBrief ? FEWER_LEADERS : LEADERS;
    return {
      ...freshness,
      note: `${coverage(summary, capped, minVolumeUsd)}${isBrief ? " Give a limit for longer lists." : ""}`,
      pool,
      token: value.token,
      summary: { ...summary, capped },
      topTraders: traders.slice(0, leaders.topTraders),
      onBothSides: traders.filter(isOnBothSides).slice(0, leaders.onBothSides),
      largestTrades: largest.slice(0, leaders.largestTrades).map(rounded),
      trades: trades.slice(0, limit).map(rounded),
      forView: () => ({
        bars: flowBars(trades),
        trades: trades.slice(0, Math.max(limit, ROWS_IN_THE_VIEW)).map(rounded),
        largestTrades: largest.slice(0, ROWS_IN_THE_VIEW).map(rounded),
        topTraders: traders.slice(0, ROWS_IN_THE_VIEW),
      }),
    };
  },
});
