import { z } from "zod";
import { withAdvice } from "../../core/advice.ts";
import type { Quote } from "../../tools/jupiter/quote.ts";
import { tokenRisks } from "../../tools/token/token-risks.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import type { Pair, Side } from "../../tools/trade/pair.ts";
import type { Parsed } from "../define.ts";
import * as fields from "../fields.ts";
import { figure } from "../market/shared.ts";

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
      : [withAdvice("The token bought is not a built-in one.", "check_token looks at its holders and liquidity.")]),
  ];
}
