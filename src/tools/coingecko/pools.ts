import { z } from "zod";
import { roundPercent, roundPrice, roundUsd } from "../../core/figures.ts";
import { figure, identifier, maybe, rows, time, words } from "../../core/lenient.ts";
import type { ServiceRequest } from "../../core/service-request.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getOnchain } from "./client.ts";

export const DURATIONS = ["5m", "1h", "6h", "24h"] as const;
export type Duration = (typeof DURATIONS)[number];

export interface Pool {
  address: string;
  name: string;
  dex: string | null;
  baseToken: string;
  quoteToken: string | null;
  /** Of the base token, as are the change and the valuations. */
  priceUsd: number | null;
  changePercent: Record<Duration, number | null>;
  liquidityUsd: number | null;
  volume24hUsd: number | null;
  marketCapUsd: number | null;
  fdvUsd: number | null;
  buys24h: number | null;
  sells24h: number | null;
  createdAt: string | null;
}

const related = z.object({ data: z.object({ id: identifier }) }).transform(({ data }) => data.id);
const relatedMint = related.transform((id) => id.replace(/^[^_]*_/, ""));
const byWindow = maybe(z.object({ m5: figure, h1: figure, h6: figure, h24: figure }));

const pool: z.ZodType<Pool> = z
  .object({
    attributes: z.object({
      address: identifier,
      name: words(48),
      base_token_price_usd: figure,
      reserve_in_usd: figure,
      market_cap_usd: figure,
      fdv_usd: figure,
      pool_created_at: maybe(time),
      price_change_percentage: byWindow,
      volume_usd: byWindow,
      transactions: maybe(z.object({ h24: z.object({ buys: figure, sells: figure }) })),
    }),
    relationships: z.object({ base_token: relatedMint, quote_token: maybe(relatedMint), dex: maybe(related) }),
  })
  .transform(({ attributes: { price_change_percentage: change, ...facts }, relationships }) => ({
    address: facts.address,
    name: facts.name,
    dex: relationships.dex,
    baseToken: relationships.base_token,
    quoteToken: relationships.quote_token,
    priceUsd: roundPrice(facts.base_token_price_usd),
    changePercent: {
      "5m": roundPercent(change?.m5),
      "1h": roundPercent(change?.h1),
      "6h": roundPercent(change?.h6),
      "24h": roundPercent(change?.h24),
    },
    liquidityUsd: roundUsd(facts.reserve_in_usd),
    volume24hUsd: roundUsd(facts.volume_usd?.h24),
    marketCapUsd: roundUsd(facts.market_cap_usd),
    fdvUsd: roundUsd(facts.fdv_usd),
    buys24h: facts.transactions?.h24.buys ?? null,
    sells24h: facts.transactions?.h24.sells ?? null,
    createdAt: facts.pool_created_at,
  }));

const poolList = z.object({ data: rows(pool) }).transform(({ data }) => data);

function getPools(call: ServiceCall, path: string, query?: ServiceRequest<Pool[]>["query"]): Promise<Fetched<Pool[]>> {
  return getOnchain(call, { path, query, reply: poolList, freshMs: 30_000 });
}

export function getTrendingPools(call: ServiceCall, duration: Duration): Promise<Fetched<Pool[]>> {
  return getPools(call, "/networks/solana/trending_pools", { duration });
}

export function getNewPools(call: ServiceCall): Promise<Fetched<Pool[]>> {
  return getPools(call, "/networks/solana/new_pools");
}

/** The first page of a mint's pools. It is empty for an address that CoinGecko does not know as a token. */
export async function getTokenPools(call: ServiceCall, mint: string): Promise<Fetched<Pool[]>> {
  const path = `/networks/solana/tokens/${mint}/pools`;
  return getOnchain(call, { path, reply: poolList, freshMs: 30_000, absent: [] });
}

const lockedShare = z
  .object({ data: z.object({ attributes: z.object({ locked_liquidity_percentage: figure }) }) })
  .transform(({ data }) => roundPercent(data.attributes.locked_liquidity_percentage));

/** The percentage of a pool's liquidity that its providers cannot take out. Lists of pools do not carry it. */
export function getLockedLiquidity(call: ServiceCall, address: string): Promise<Fetched<number | null>> {
  return getOnchain(call, { path: `/networks/solana/pools/${address}`, reply: lockedShare, freshMs: 300_000 });
}

/** By name, symbol, mint or pool address. */
export function searchPools(call: ServiceCall, query: string): Promise<Fetched<Pool[]>> {
  return getPools(call, "/search/pools", { query, network: "solana" });
}
