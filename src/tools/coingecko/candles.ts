import { z } from "zod";
import { roundPercent, roundPrice, roundUsd, total } from "../../core/figures.ts";
import { figure, identifier, isoTime, maybe, rows, words } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import type { Candle } from "../chart/candle.ts";
import { getOnchain, unknownPool } from "./client.ts";

export const INTERVALS = ["1m", "5m", "15m", "1h", "4h", "12h", "1d"] as const;
export type Interval = (typeof INTERVALS)[number];

export interface Candles {
  /** Oldest first. An interval without trades has no candle. */
  candles: Candle[];
  /** The pool's base token, then its quote token. */
  tokens: ({ address: string; symbol: string } | null)[];
}

export interface CandleSummary {
  from: string;
  /** When the last candle began. */
  to: string;
  open: number;
  high: number;
  low: number;
  close: number;
  changePercent: number;
  volumeUsd: number;
  emptyIntervals: number;
}

const UNITS = {
  m: { timeframe: "minute", ms: 60_000 },
  h: { timeframe: "hour", ms: 3_600_000 },
  d: { timeframe: "day", ms: 86_400_000 },
};
const unitOf = (interval: Interval): (typeof UNITS)["m"] => UNITS[interval.at(-1) as keyof typeof UNITS];

export const intervalMs = (interval: Interval): number => Number.parseInt(interval, 10) * unitOf(interval).ms;

const price = figure.pipe(z.number().positive());
const candle: z.ZodType<Candle> = z
  .tuple([z.number().min(0).max(1e11), price, price, price, price, figure], z.unknown())
  .transform(([seconds, open, high, low, close, volumeUsd]) => ({
    startMs: seconds * 1000,
    open,
    high: Math.max(open, high, close),
    low: Math.min(open, low, close),
    close,
    volumeUsd,
  }));

const side = maybe(z.object({ address: identifier, symbol: words(20) }));
const candleList: z.ZodType<Candles> = z
  .object({
    data: z.object({ attributes: z.object({ ohlcv_list: rows(candle) }) }),
    meta: maybe(z.object({ base: side, quote: side })),
  })
  .transform(({ data, meta }) => {
    const byStart = new Map(data.attributes.ohlcv_list.toReversed().map((row) => [row.startMs, row]));
    const candles = [...byStart.values()].sort((a, b) => a.startMs - b.startMs);
    return { candles, tokens: [meta?.base ?? null, meta?.quote ?? null] };
  });

/** Dollar candles of `token` in a pool, or else of its base token. `before` is in epoch seconds. */
export function getCandles(
  call: ServiceCall,
  pool: string,
  { interval, limit, token, before }: { interval: Interval; limit: number; token?: string; before?: number },
): Promise<Fetched<Candles>> {
  return getOnchain(call, {
    path: `/networks/solana/pools/${pool}/ohlcv/${unitOf(interval).timeframe}`,
    query: { aggregate: Number.parseInt(interval, 10), limit, token, before_timestamp: before },
    reply: candleList,
    freshMs: 10_000,
    refusal: unknownPool(pool, "Nor does it know a token there that has a pool. Check the address."),
  });
}

export function summariseCandles(candles: Candle[], interval: Interval): CandleSummary | null {
  const [first, last] = [candles[0], candles.at(-1)];
  if (!first || !last) return null;
  const intervals = Math.round((last.startMs - first.startMs) / intervalMs(interval)) + 1;
  return {
    from: isoTime(first.startMs),
    to: isoTime(last.startMs),
    open: roundPrice(first.open),
    high: roundPrice(Math.max(...candles.map(({ high }) => high))),
    low: roundPrice(Math.min(...candles.map(({ low }) => low))),
    close: roundPrice(last.close),
    changePercent: roundPercent((last.close / first.open - 1) * 100),
    volumeUsd: roundUsd(total(candles.map(({ volumeUsd }) => volumeUsd))),
    emptyIntervals: Math.max(0, intervals - candles.length),
  };
}
