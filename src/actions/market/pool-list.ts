import { z } from "zod";
import type { Fetched } from "../../core/services.ts";
import type { Duration, Pool } from "../../tools/coingecko/pools.ts";
import type { Parsed } from "../define.ts";
import * as fields from "../fields.ts";
import { figure, SOURCED } from "./shared.ts";

/** CoinGecko's page holds 20 pools. */
export const poolLimit: z.ZodDefault<z.ZodNumber> = fields.limit(10, 20);

export const POOL_LIST = {
  ...SOURCED,
  totalPools: z.number(),
  changeOver: z.string(),
  pools: z.array(
    z.object({
      address: z.string(),
      name: z.string(),
      dex: z.string().nullable(),
      baseToken: z.string(),
      priceUsd: figure,
      changePercent: figure,
      liquidityUsd: figure,
      volume24hUsd: figure,
      marketCapUsd: figure,
      fdvUsd: figure,
      buys24h: figure,
      sells24h: figure,
      createdAt: z.string().nullable(),
    }),
  ),
};

interface Showing {
  limit: number;
  changeOver: Duration;
  note?: string;
  whenEmpty: string;
}

export function listPools(
  { value: pools, ...freshness }: Fetched<Pool[]>,
  { limit, changeOver, note, whenEmpty }: Showing,
): Parsed<typeof POOL_LIST> {
  return {
    note: pools.length === 0 ? whenEmpty : note,
    totalPools: pools.length,
    changeOver,
    pools: pools.slice(0, limit).map((pool) => ({ ...pool, changePercent: pool.changePercent[changeOver] })),
    ...freshness,
  };
}
