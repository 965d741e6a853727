import { roundPrice, roundUsd, total } from "../../core/figures.ts";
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
