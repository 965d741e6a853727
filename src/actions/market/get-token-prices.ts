import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { roundPrice } from "../../core/figures.ts";
import { findToken, knownSymbol } from "../../core/known-tokens.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { priceTokens } from "./price-tokens.ts";
import { figure, SOURCED } from "./shared.ts";

export const getTokenPrices = defineRead({
  name: "get_token_prices",
  title: "Token prices",
  description:
    "Current USD price and 24h change of up to 100 Solana tokens. For the past, use get_price_history; for what a trade would get, get_swap_quote.",
  toolset: "market",
  network: "mainnet",
  input: {
    tokens: z.array(fields.token("Mint, or SOL, USDC…")).min(1).max(100).describe("Tokens to price"),
  },
  output: {
    prices: z.array(
      z.object({
        token: z.string(),
        symbol: z.string().optional(),
        priceUsd: z.number(),
        change24hPercent: figure,
        liquidityUsd: figure,
        source: SOURCED.source,
        ageSeconds: SOURCED.ageSeconds,
        stale: z.boolean().optional(),
      }),
    ),
    unpriced: z.array(z.string()),
    unavailable: z.array(z.string()),
    note: SOURCED.note,
  },
  examples: [
    { request: "What is SOL worth?", input: { tokens: ["SOL"] } },
    { request: "Price BONK and this token", input: { tokens: ["BONK", EXAMPLE.mint] } },
  ],
  async run(input, context) {
    const tokens = [...new Set(input.tokens.map((token) => findToken("mainnet", token) ?? token))];
    const known = tokens.filter((token) => findToken("mainnet", token));
    const { prices, failures } = await priceTokens(context, known);
    const [first, second] = failures;
    if (prices.size === 0 && first && second)
      throw new PurserError(first.code, failures.map(({ message }) => message).join(" "), first.remedy);
    return {
      prices: [...prices].map(([token, price]) => ({
        token,
        symbol: knownSymbol("mainnet", token),
        ...price,
        priceUsd: roundPrice(price.priceUsd),
        stale: price.stale ? true : undefined,
      })),
      unpriced: tokens.filter((token) => !prices.has(token)),
      unavailable: failures.map(({ message, remedy }) => `${message} ${remedy}`),
      note:
        known.length < tokens.length
          ? "Only built-in symbols are priced, since many tokens can share one. find_pools gives a token's mint."
          : undefined,
    };
  },
});
