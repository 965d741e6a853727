import { z } from "zod";
import { mostFirst } from "../../core/figures.ts";
import { type ListedToken, searchTokens as search } from "../../tools/jupiter/tokens.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { figure, SOURCED, searchText } from "../market/shared.ts";

const plainSymbol = (text: string): string => text.normalize("NFKC").replace(/^\$/, "").toUpperCase();

function explain(tokens: ListedToken[], query: string): string {
  if (tokens.length === 0) return "Jupiter lists no such token. Check the spelling, or try find_pools.";
  const alike = tokens.filter(({ symbol }) => plainSymbol(symbol) === plainSymbol(query));
  const verified = alike.filter((token) => token.verified).length;
  const shared =
    alike.length > 1 ? `${alike.length} tokens use this symbol, and Jupiter verifies ${verified} of them. ` : "";
  return `${shared}Only the mint identifies a token. Verification is of identity, not of risk: use check_token.`;
}

export const searchTokens = defineRead({
  name: "search_tokens",
  title: "Search tokens",
  description:
    "Find a Solana token's mint by name or symbol, with its look-alikes, their verification and liquidity. For its pools, use find_pools.",
  toolset: "discovery",
  network: "mainnet",
  input: { query: searchText("Name, symbol or mint"), limit: fields.limit(10, 20) },
  output: {
    ...SOURCED,
    totalTokens: z.number(),
    tokens: z.array(
      z.object({
        mint: z.string(),
        name: z.string(),
        symbol: z.string(),
        verified: z.boolean(),
        flagged: z.boolean(),
        priceUsd: figure,
        liquidityUsd: figure,
        marketCapUsd: figure,
        holders: figure,
        firstPoolAt: z.string().nullable(),
      }),
    ),
  },
  untrusted: ["name", "symbol"],
  examples: [{ request: "Which is the real WIF?", input: { query: "WIF" } }],
  async run({ query, limit }, context) {
    const { value, ...freshness } = await search(context, query);
    const deepest = mostFirst(value, ({ liquidityUsd }) => liquidityUsd);
    const tokens = mostFirst(deepest, ({ verified }) => Number(verified)).slice(0, limit);
    return { ...freshness, note: explain(value, query), totalTokens: value.length, tokens };
  },
});
