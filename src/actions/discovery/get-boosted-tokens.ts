import { z } from "zod";
import { attempt, missing } from "../../core/attempt.ts";
import { mostFirst } from "../../core/figures.ts";
import { getBoosts } from "../../tools/dexscreener/boosts.ts";
import { getMainPairs, PAIR_BATCH } from "../../tools/dexscreener/pairs.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { figure, SOURCED } from "../market/shared.ts";

const BOUGHT = "Boosts are bought: they are advertising, and show neither demand nor quality. Use check_token.";

export const getBoostedTokens = defineRead({
  name: "get_boosted_tokens",
  title: "Tokens with paid promotion",
  description:
    "Solana tokens whose promoters have bought boosts on DexScreener. For interest that is not paid for, use get_trending_pools.",
  toolset: "discovery",
  network: "mainnet",
  input: {
    list: z.enum(["top", "latest"]).default("top").describe("Most boosted, or most recently"),
    limit: fields.limit(10, PAIR_BATCH),
  },
  output: {
    ...SOURCED,
    tokens: z.array(
      z.object({
        mint: z.string(),
        name: z.string().nullable(),
        symbol: z.string().nullable(),
        boosts: figure,
        priceUsd: figure,
        change24hPercent: figure,
        liquidityUsd: figure,
        volume24hUsd: figure,
      }),
    ),
    unavailable: z.array(z.string()),
  },
  untrusted: ["name", "symbol"],
  examples: [{ request: "Which tokens are being promoted?", input: {} }],
  async run({ list, limit }, context) {
    const { value, ...freshness } = await getBoosts(context, list);
    const mints = [...new Set(value.map(({ tokenAddress }) => tokenAddress))].slice(0, limit);
    if (mints.length === 0)
      return { ...freshness, note: `No Solana token is on this list now. ${BOUGHT}`, tokens: [], unavailable: [] };
    const { value: pairs, failure } = await attempt(context, (call) => getMainPairs(call, mints));
    // A finished bonding curve keeps its last price, so the deepest pair speaks for a token.
    const deepest = mostFirst(pairs?.value ?? [], ({ liquidityUsd }) => liquidityUsd);
    const tokens = mints.map((mint) => {
      const pair = deepest.find(({ baseToken }) => baseToken.address === mint);
      return {
        mint,
        name: pair?.baseToken.name ?? null,
        symbol: pair?.baseToken.symbol ?? null,
        boosts: value.find(({ tokenAddress }) => tokenAddress === mint)?.totalAmount ?? null,
        priceUsd: pair?.priceUsd ?? null,
        change24hPercent: pair?.change24hPercent ?? null,
        liquidityUsd: pair?.liquidityUsd ?? null,
        volume24hUsd: pair?.volume24hUsd ?? null,
      };
    });
    const unavailable = failure ? [missing("Names and prices", failure)] : [];
    return { ...freshness, stale: freshness.stale ?? pairs?.stale, note: BOUGHT, tokens, unavailable };
  },
});
