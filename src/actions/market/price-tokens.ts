import { attempt } from "../../core/attempt.ts";
import { chunk } from "../../core/chunk.ts";
import type { PurserError } from "../../core/errors.ts";
import { roundPercent, roundUsd } from "../../core/figures.ts";
import { tradedMint } from "../../core/known-tokens.ts";
import type { Fetched, Freshness, ServiceCall } from "../../core/services.ts";
import { onchainService } from "../../tools/coingecko/client.ts";
import { COINGECKO_PRICE_BATCH, getCoinGeckoPrices } from "../../tools/coingecko/prices.ts";
import { getJupiterPrices, JUPITER_PRICE_BATCH } from "../../tools/jupiter/prices.ts";
import type { Quotation } from "../../tools/quotation.ts";

export interface Price extends Freshness {
  /** For one whole token, unrounded. */
  priceUsd: number;
  change24hPercent: number | null;
  liquidityUsd: number | null;
}

export interface Prices {
  /** By token, spelt as it was asked for. A token without a price is absent. */
  prices: Map<string, Price>;
  /** Each different way in which a source failed. */
  failures: PurserError[];
}

/** A large wallet must not use up the minute's CoinGecko requests, which the pool tools cannot get elsewhere. */
const COINGECKO_SHARE = 0.2;

/** Mainnet prices of any number of mints or `SOL`: CoinGecko's, else Jupiter's. A failing source never throws. */
export async function priceTokens(call: ServiceCall, tokens: readonly string[]): Promise<Prices> {
  const mints = [...new Set(tokens.map(tradedMint))];
  const found = new Map<string, Price>();
  const failures = new Map<string, PurserError>();

  async function collect(ask: (call: ServiceCall) => Promise<Fetched<Quotation[]>>): Promise<void> {
    const { value: batch, failure } = await attempt(call, ask);
    if (failure) return void failures.set(failure.message, failure);
    const { value, ...freshness } = batch;
    for (const { mint, priceUsd, change24hPercent, liquidityUsd } of value) {
      if (priceUsd === null || priceUsd <= 0) continue;
      if (freshness.ageSeconds >= (found.get(mint)?.ageSeconds ?? Number.POSITIVE_INFINITY)) continue;
      const figures = { change24hPercent: roundPercent(change24hPercent), liquidityUsd: roundUsd(liquidityUsd) };
      found.set(mint, { priceUsd, ...figures, ...freshness });
    }
  }

  const affordable = Math.ceil(onchainService(call.services.settings).perMinute * COINGECKO_SHARE);
  const batches = chunk(mints, COINGECKO_PRICE_BATCH).slice(0, affordable);
  await Promise.all(batches.map((batch) => collect((brief) => getCoinGeckoPrices(brief, batch))));

  const wanting = mints.filter((mint) => !found.has(mint) || found.get(mint)?.stale);
  const fallbacks = chunk(wanting, JUPITER_PRICE_BATCH);
  await Promise.all(fallbacks.map((batch) => collect((brief) => getJupiterPrices(brief, batch))));

  const prices = new Map<string, Price>();
  for (const token of tokens) {
    const price = found.get(tradedMint(token));
    if (price) prices.set(token, price);
  }
  return { prices, failures: [...failures.values()] };
}
