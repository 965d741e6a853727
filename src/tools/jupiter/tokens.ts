import { z } from "zod";
import { roundPrice, roundUsd } from "../../core/figures.ts";
import { figure, identifier, maybe, rows, time, words } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getJupiter } from "./client.ts";

export interface ListedToken {
  mint: string;
  name: string;
  symbol: string;
  verified: boolean;
  /** Jupiter has flagged it as suspicious. */
  flagged: boolean;
  priceUsd: number | null;
  liquidityUsd: number | null;
  marketCapUsd: number | null;
  holders: number | null;
  firstPoolAt: string | null;
}

const listedToken: z.ZodType<ListedToken> = z
  .object({
    id: identifier,
    name: words(40),
    symbol: words(20),
    isVerified: maybe(z.boolean()),
    audit: maybe(z.object({ isSus: z.boolean() })),
    usdPrice: figure,
    liquidity: figure,
    mcap: figure,
    holderCount: figure,
    firstPool: maybe(z.object({ createdAt: time })),
  })
  .transform((token) => ({
    mint: token.id,
    name: token.name,
    symbol: token.symbol,
    verified: token.isVerified === true,
    flagged: token.audit?.isSus === true,
    priceUsd: roundPrice(token.usdPrice),
    liquidityUsd: roundUsd(token.liquidity),
    marketCapUsd: roundUsd(token.mcap),
    holders: token.holderCount,
    firstPoolAt: token.firstPool?.createdAt ?? null,
  }));

/** By name, symbol or mint. */
export function searchTokens(call: ServiceCall, query: string): Promise<Fetched<ListedToken[]>> {
  return getJupiter(call, { path: "/tokens/v2/search", query: { query }, reply: rows(listedToken), freshMs: 60_000 });
}
