import { z } from "zod";
import type { Amount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import type { Quote } from "../../tools/jupiter/quote.ts";
import { tokenRisks } from "../../tools/token/token-risks.ts";
import { formatTokens, type Token, tokenLabel, toTokenUnits } from "../../tools/token/tokens.ts";
import type { Parsed } from "../define.ts";
import * as fields from "../fields.ts";
import { figure, tradedMint } from "../market/shared.ts";

/** One side of a swap. For SOL, `token` is the wrapped mint under the symbol SOL. */
export interface Side {
  /** `SOL` or a mint. */
  id: string;
  token: Token;
}

export interface Pair {
  from: Side;
  to: Side;
}

export const PAIR_INPUT = {
  from: fields.token("Token to sell: mint, or SOL, USDC…"),
  to: fields.token("Token to buy"),
};

export const slippageBps = z.int().min(0).max(10_000).default(50).describe("100 is 1%");

/** Result fields of both a quote and a swap. */
export const TERMS = {
  from: z.string(),
  to: z.string(),
  amount: z.string(),
  expectedReceived: z.string(),
  minReceived: z.string(),
  slippageBps: z.number(),
  priceImpactPercent: figure,
  route: z.array(z.string()),
};

export async function readPair(
  input: { from: string; to: string },
  readToken: (mint: string) => Promise<Token>,
): Promise<Pair> {
  const [from, to] = [resolveToken("mainnet", input.from), resolveToken("mainnet", input.to)];
  if (tradedMint(from) === tradedMint(to)) {
    const remedy = from === to ? "Name two different tokens." : "Use wrap_sol or unwrap_sol (toolset token-admin).";
    throw new PurserError("INVALID_INPUT", "from and to are the same token.", remedy);
  }
  const read = async (id: string): Promise<Side> => {
    const token = await readToken(tradedMint(id));
    return { id, token: id === SOL ? { ...token, symbol: SOL } : token };
  };
  const [sold, bought] = await Promise.all([read(from), read(to)]);
  return { from: sold, to: bought };
}

export const show = (units: bigint, { token }: Side): string => `${formatTokens(units, token)} ${tokenLabel(token)}`;

/** The base units to sell, of which a scaled token's smallest amount can be none. */
export function unitsToSell(amount: Amount, { token }: Side): bigint {
  const units = toTokenUnits(amount, token);
  if (units > 0n) return units;
  throw new PurserError("INVALID_INPUT", "The amount is less than one base unit.", "Give a larger amount.");
}

export function termsOf(
  { from, to }: Pair,
  quote: Quote,
  terms: { amount: bigint; minimum: bigint; slippageBps: number },
): Parsed<typeof TERMS> {
  return {
    from: from.id,
    to: to.id,
    amount: formatTokens(terms.amount, from.token),
    expectedReceived: formatTokens(quote.expected, to.token),
    minReceived: formatTokens(terms.minimum, to.token),
    slippageBps: terms.slippageBps,
    priceImpactPercent: quote.priceImpactPercent,
    route: quote.venues,
  };
}

/** A built-in token's issuer is known to hold powers, and a warning on every USDC purchase would go unread. */
export function purchaseWarnings({ token }: Side): string[] {
  const risks = tokenRisks(token).filter(({ level }) => level === "danger" || (level === "warning" && !token.symbol));
  return [
    ...risks.map(({ message }) => `About the token bought: ${message}`),
    ...(token.symbol
      ? []
      : ["The token bought is not a built-in one. check_token looks at its holders and liquidity."]),
  ];
}
