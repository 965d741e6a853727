import { attempt } from "../../core/attempt.ts";
import { chunk } from "../../core/chunk.ts";
import { knownSymbol, tradedMint } from "../../core/known-tokens.ts";
import type { Fetched, Freshness, ServiceCall } from "../../core/services.ts";
import { COINGECKO_PRICE_BATCH, getCoinGeckoPrices } from "../../tools/coingecko/prices.ts";
import { getMainPairs, PAIR_BATCH } from "../../tools/dexscreener/pairs.ts";
import type { Quotation } from "../../tools/quotation.ts";
import { type Quantity, toQuantity } from "./quantity.ts";

/** Why a token has no dependable price, from the least that a source can know of it to the most. */
export const NO_PRICE_CAUSES = ["unreachable", "unlisted", "stale", "thin"] as const;
export type NoPrice = (typeof NO_PRICE_CAUSES)[number];

/** `usd` is for one whole token. */
export type DollarPrice = { usd: Quantity; why?: undefined } | { usd?: undefined; why: NoPrice };

/** Below this, setting the price is cheap. */
const LEAST_LIQUIDITY_USD = 50_000;
const OLDEST_SECONDS = 120;
const BATCH = Math.min(COINGECKO_PRICE_BATCH, PAIR_BATCH);

type Source = (call: ServiceCall, mints: string[]) => Promise<Fetched<Quotation[]>>;

const getDexScreenerPrices: Source = async (call, mints) => {
  const { value, ...freshness } = await getMainPairs(call, mints.toSorted());
  const deepestFirst = value.toSorted((a, b) => (b.liquidityUsd ?? 0) - (a.liquidityUsd ?? 0));
  return { ...freshness, value: deepestFirst.map((pair) => ({ ...pair, mint: pair.baseToken.address })) };
};

/** Jupiter is not among them, since its quotes are what a price has to check. */
const SOURCES: Source[] = [getCoinGeckoPrices, getDexScreenerPrices];

export function assess(quotation: Quotation | undefined, { ageSeconds }: Freshness): DollarPrice {
  const { mint = "", priceUsd, liquidityUsd } = quotation ?? {};
  const digits = priceUsd?.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 18 });
  const usd = toQuantity(digits ?? "0");
  if (usd <= 0n) return { why: "unlisted" };
  if (ageSeconds < 0 || ageSeconds > OLDEST_SECONDS) return { why: "stale" };
  const isDeep = liquidityUsd == null ? !!knownSymbol("mainnet", mint) : liquidityUsd >= LEAST_LIQUIDITY_USD;
  return isDeep ? { usd } : { why: "thin" };
}

const rank = ({ why }: DollarPrice): number => (why ? NO_PRICE_CAUSES.indexOf(why) : NO_PRICE_CAUSES.length);

/** A mainnet price that is fit to decide money, or why there is none, for each mint or `SOL`. No source's failure throws. */
export async function getDollarPrices(call: ServiceCall, tokens: string[]): Promise<(token: string) => DollarPrice> {
  const found = new Map<string, DollarPrice>();
  const priceOf = (token: string): DollarPrice => found.get(tradedMint(token)) ?? { why: "unreachable" };
  for (const source of SOURCES) {
    const wanting = [...new Set(tokens.map(tradedMint))].filter((mint) => priceOf(mint).why);
    const batches = chunk(wanting, BATCH).map(async (mints) => {
      const { value: reply } = await attempt(call, (brief) => source(brief, mints));
      if (!reply) return;
      for (const mint of mints) {
        const quotation = reply.value.find((one) => one.mint === mint);
        const price = assess(quotation, reply);
        if (rank(price) > rank(priceOf(mint))) found.set(mint, price);
      }
    });
    await Promise.all(batches);
  }
  return priceOf;
}

/** Rounded up, so that an outflow is never understated. */
export function dollarValue(amount: Quantity, usd: Quantity): Quantity {
  const one = toQuantity("1");
  return (amount * usd + one - 1n) / one;
}
