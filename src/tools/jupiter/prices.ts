import { z } from "zod";
import { figure, maybe } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import type { Quotation } from "../quotation.ts";
import { getJupiter } from "./client.ts";

export const JUPITER_PRICE_BATCH = 50;

const priceList = z
  .record(z.string(), maybe(z.object({ usdPrice: figure, priceChange24h: figure, liquidity: figure })))
  .transform((byMint) =>
    Object.entries(byMint).map(([mint, price]) => ({
      mint,
      priceUsd: price?.usdPrice ?? null,
      change24hPercent: price?.priceChange24h ?? null,
      liquidityUsd: price?.liquidity ?? null,
    })),
  );

/** One batch. A mint with no price that Jupiter trusts is left out. */
export function getJupiterPrices(call: ServiceCall, mints: readonly string[]): Promise<Fetched<Quotation[]>> {
  const query = { ids: mints.toSorted().join(",") };
  return getJupiter(call, { path: "/price/v3", query, reply: priceList, freshMs: 10_000 });
}
