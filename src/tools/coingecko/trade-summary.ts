import { roundPrice, roundUsd, total } from "../../core/figures.ts";
import type { FlowBar } from "../../core/view-data.ts";
import type { Trade } from "./trades.ts";

export interface Flow {
  buys: number;
  sells: number;
  buyVolumeUsd: number;
  sellVolumeUsd: number;
}

export interface Trader extends Flow {
  trader: string;
}

export interface TradeSummary extends Flow {
  trades: number;
  netFlowUsd: number;
  traders: number;
  buyers: number;
  sellers: number;
  tradersOnBothSides: number;
  vwapUsd: number | null;
  from: string | null;
  to: string | null;
}

const onSide = (trades: Trade[], side: Trade["side"]): Trade[] => trades.filter((trade) => trade.side === side);
const volumeOf = (trades: Trade[]): number => total(trades.map(({ volumeUsd }) => volumeUsd));

export const isOnBothSides = ({ buys, sells }: Flow): boolean => buys > 0 && sells > 0;

function flowOf(trades: Trade[]): Flow {
  const [buys, sells] = [onSide(trades, "buy"), onSide(trades, "sell")];
  return {
    buys: buys.length,
    sells: sells.length,
    buyVolumeUsd: roundUsd(volumeOf(buys)),
    sellVolumeUsd: roundUsd(volumeOf(sells)),
  };
}

/** Dollars paid over tokens moved, among the trades that state both. */
function averagePrice(trades: Trade[]): number | null {
  const whole = trades.filter(({ volumeUsd, amount }) => volumeUsd !== null && Number(amount) > 0);
  return whole.length === 0 ? null : roundPrice(volumeOf(whole) / total(whole.map(({ amount }) => Number(amount))));
}

export function tradersOf(trades: Trade[]): Trader[] {
  const byTrader = new Map<string, Trade[]>();
  for (const trade of trades) {
    if (trade.trader) byTrader.set(trade.trader, [...(byTrader.get(trade.trader) ?? []), trade]);
  }
  return [...byTrader].map(([trader, own]) => ({ trader, ...flowOf(own) }));
}

/** `trades` is newest first. */
export function summariseTrades(trades: Trade[], traders: Trader[]): TradeSummary {
  return {
    trades: trades.length,
    ...flowOf(trades),
    netFlowUsd: roundUsd(volumeOf(onSide(trades, "buy")) - volumeOf(onSide(trades, "sell"))),
    traders: traders.length,
    buyers: traders.filter(({ buys }) => buys > 0).length,
    sellers: traders.filter(({ sells }) => sells > 0).length,
    tradersOnBothSides: traders.filter(isOnBothSides).length,
    vwapUsd: averagePrice(trades),
    from: trades.at(-1)?.time ?? null,
    to: trades[0]?.time ?? null,
  };
}

const BAR_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
const MOST_BARS = 60;

/** Up to about 60 bars of one round length, oldest first, with the quiet ones. `trades` is newest first. */
export function flowBars(trades: Trade[]): FlowBar[] {
  const times = trades.map(({ time }) => Date.parse(time));
  const [to, from] = [times[0], times.at(-1)];
  if (to === undefined || from === undefined) return [];
  const least = (to - from) / 1000 / MOST_BARS;
  const barMs = 1000 * (BAR_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 3600) * 3600);
  const first = Math.floor(from / barMs);
  return Array.from({ length: Math.floor(to / barMs) - first + 1 }, (_, index) => {
    const own = trades.filter((_trade, at) => Math.floor((times[at] ?? 0) / barMs) === first + index);
    const { buyVolumeUsd, sellVolumeUsd } = flowOf(own);
    return { startMs: (first + index) * barMs, buyVolumeUsd, sellVolumeUsd, vwapUsd: averagePrice(own) };
  });
}
