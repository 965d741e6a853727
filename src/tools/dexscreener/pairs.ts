import { z } from "zod";
import { roundPercent, roundPrice, roundUsd } from "../../core/figures.ts";
import { figure, identifier, maybe, time, words } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getSolanaRows } from "./client.ts";

export const PAIR_BATCH = 30;

export interface Pair {
  chainId: string;
  address: string;
  baseToken: { address: string; name: string; symbol: string };
  priceUsd: number | null;
  change24hPercent: number | null;
  liquidityUsd: number | null;
  volume24hUsd: number | null;
  createdAt: string | null;
}

const pair: z.ZodType<Pair> = z
  .object({
    chainId: z.string(),
    pairAddress: identifier,
    baseToken: z.object({ address: identifier, name: words(40), symbol: words(20) }),
    priceUsd: figure,
    priceChange: maybe(z.object({ h24: figure })),
    liquidity: maybe(z.object({ usd: figure })),
    volume: maybe(z.object({ h24: figure })),
    pairCreatedAt: maybe(time),
  })
  .transform((row) => ({
    chainId: row.chainId,
    address: row.pairAddress,
    baseToken: row.baseToken,
    priceUsd: roundPrice(row.priceUsd),
    change24hPercent: roundPercent(row.priceChange?.h24),
    liquidityUsd: roundUsd(row.liquidity?.usd),
    volume24hUsd: roundUsd(row.volume?.h24),
    createdAt: row.pairCreatedAt,
  }));

/** All the pairs of one mint. */
export function getTokenPairs(call: ServiceCall, mint: string): Promise<Fetched<Pair[]>> {
  return getSolanaRows(call, `/token-pairs/v1/solana/${mint}`, pair);
}

/** The main pair of each mint in one batch. */
export function getMainPairs(call: ServiceCall, mints: readonly string[]): Promise<Fetched<Pair[]>> {
  return getSolanaRows(call, `/tokens/v1/solana/${mints.join(",")}`, pair);
}
