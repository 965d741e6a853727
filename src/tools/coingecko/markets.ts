import { z } from "zod";
import { roundPercent, roundPrice, roundUsd } from "../../core/figures.ts";
import { figure, identifier, maybe, rows, time, words } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getMarket } from "./client.ts";

export const PERIODS = ["1h", "24h", "7d", "14d", "30d", "1y"] as const;
export type Period = (typeof PERIODS)[number];
export const LARGEST_COINS = 250;

/** A coin on any chain. These endpoints give CoinGecko's id for it, and no mint. */
export interface Coin {
  id: string;
  name: string;
  symbol: string;
  marketCapRank: number | null;
  priceUsd: number | null;
  changePercent: number | null;
  volume24hUsd: number | null;
  marketCapUsd?: number | null;
}

export interface Movers {
  gainers: Coin[];
  losers: Coin[];
}

export interface GlobalMarket {
  marketCapUsd: number | null;
  marketCapChange24hPercent: number | null;
  volume24hUsd: number | null;
  dominancePercent: Record<"btc" | "eth" | "sol", number | null>;
  updatedAt: string | null;
}

const TEN_MINUTES = 600_000;
const named = { id: identifier, name: words(40), symbol: words(20), market_cap_rank: figure };
const inUsd = maybe(z.object({ usd: figure }).transform(({ usd }) => usd));
/** Such as `"$521,967,819"`. */
const shownDollars = z.preprocess((text) => (typeof text === "string" ? text.replace(/[$,]/g, "") : text), figure);

type Named = z.output<z.ZodObject<typeof named>>;

function asCoin(row: Named, figures: Partial<Record<"price" | "change" | "volume" | "cap", number | null>>): Coin {
  return {
    id: row.id,
    name: row.name,
    symbol: row.symbol.toUpperCase(),
    marketCapRank: row.market_cap_rank,
    priceUsd: roundPrice(figures.price),
    changePercent: roundPercent(figures.change),
    volume24hUsd: roundUsd(figures.volume),
    marketCapUsd: "cap" in figures ? roundUsd(figures.cap) : undefined,
  };
}

export function getTrendingCoins(call: ServiceCall): Promise<Fetched<Coin[]>> {
  const data = z.object({
    price: figure,
    price_change_percentage_24h: inUsd,
    market_cap: maybe(shownDollars),
    total_volume: maybe(shownDollars),
  });
  const coin = z.object({ item: z.object({ ...named, data: maybe(data) }) }).transform(({ item }) => {
    const { price, price_change_percentage_24h: change, total_volume: volume, market_cap: cap } = item.data ?? {};
    return asCoin(item, { price, change, volume, cap });
  });
  const reply = z.object({ coins: rows(coin) }).transform(({ coins }) => coins);
  return getMarket(call, { path: "/search/trending", reply, freshMs: TEN_MINUTES });
}

/** The coins with these ids, or else the largest by market cap. */
export function getCoins(call: ServiceCall, period: Period, ids?: string[]): Promise<Fetched<Coin[]>> {
  const coin = z
    .looseObject({ ...named, current_price: figure, total_volume: figure, market_cap: figure })
    .transform((row) => {
      const change = figure.parse(row[`price_change_percentage_${period}_in_currency`]);
      return asCoin(row, { price: row.current_price, change, volume: row.total_volume, cap: row.market_cap });
    });
  const query = { vs_currency: "usd", ids: ids?.join(","), per_page: LARGEST_COINS, price_change_percentage: period };
  return getMarket(call, { path: "/coins/markets", query, reply: rows(coin), freshMs: 60_000 });
}

/** Paid plans only. */
export function getRankedMovers(call: ServiceCall, period: Period): Promise<Fetched<Movers>> {
  const coin = z.looseObject({ ...named, usd: figure, usd_24h_vol: figure }).transform((row) => {
    return asCoin(row, { price: row.usd, change: figure.parse(row[`usd_${period}_change`]), volume: row.usd_24h_vol });
  });
  const reply = z
    .object({ top_gainers: rows(coin), top_losers: rows(coin) })
    .transform((lists) => ({ gainers: lists.top_gainers, losers: lists.top_losers }));
  const query = { vs_currency: "usd", duration: period, price_change_percentage: period };
  return getMarket(call, { path: "/coins/top_gainers_losers", query, reply, freshMs: 60_000 });
}

export function getGlobalMarket(call: ServiceCall): Promise<Fetched<GlobalMarket>> {
  const data = z.object({
    total_market_cap: inUsd,
    total_volume: inUsd,
    market_cap_change_percentage_24h_usd: figure,
    market_cap_percentage: maybe(z.object({ btc: figure, eth: figure, sol: figure })),
    updated_at: maybe(z.preprocess((seconds) => typeof seconds === "number" && seconds * 1000, time)),
  });
  const reply = z.object({ data }).transform(({ data: { market_cap_percentage: share, ...totals } }) => ({
    marketCapUsd: roundUsd(totals.total_market_cap),
    marketCapChange24hPercent: roundPercent(totals.market_cap_change_percentage_24h_usd),
    volume24hUsd: roundUsd(totals.total_volume),
    dominancePercent: { btc: roundPercent(share?.btc), eth: roundPercent(share?.eth), sol: roundPercent(share?.sol) },
    updatedAt: totals.updated_at,
  }));
  return getMarket(call, { path: "/global", reply, freshMs: TEN_MINUTES });
}
