import { z } from "zod";
import { figure, maybe } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import type { Quotation } from "../quotation.ts";
import { getOnchain } from "./client.ts";

export const COINGECKO_PRICE_BATCH = 30;

const byMint = z.record(z.string(), figure);
const attributes = z.object({
  token_prices: byMint,
  h24_price_change_percentage: maybe(byMint),
  total_reserve_in_usd: maybe(byMint),
});
const priceList = z.object({ data: z.object({ attributes }) }).transform(({ data: { attributes } }) =>
  Object.entries(attributes.token_prices).map(([mint, priceUsd]) => ({
    mint,
    priceUsd,
    change24hPercent: attributes.h24_price_change_percentage?.[mint] ?? null,
    liquidityUsd: attributes.total_reserve_in_usd?.[mint] ?? null,
  })),
);

/** One batch. A mint that CoinGecko does not know is left out. */
export function getCoinGeckoPrices(call: ServiceCall, mints: readonly string[]): Promise<Fetched<Quotation[]>> {
  return getOnchain(call, {
    path: `/simple/networks/solana/token_price/${mints.toSorted().join(",")}`,
    query: { include_24hr_price_change: true, include_total_reserve_in_usd: true },
    reply: priceList,
    freshMs: 10_000,
  });
}
