import type { Facts } from "./facts.ts";
import type { Policy } from "./load-policy.ts";
import { formatQuantity, type Quantity, toQuantity } from "./quantity.ts";
import type { Reason } from "./reasons.ts";
import type { Valuation } from "./valuation.ts";

const SHOWN_DOLLARS = toQuantity("0.000001");
const showDollars = (usd: Quantity): string => formatQuantity(usd - (usd % SHOWN_DOLLARS));

function* valuationReasons(valuation: Valuation, limit: number): Generator<Reason> {
  if ("unpriced" in valuation)
    return yield { kind: "no-market-price", token: valuation.unpriced, figures: { why: valuation.why } };
  const [soldUsd, boughtUsd] = [toQuantity(valuation.soldUsd), toQuantity(valuation.boughtUsd)];
  if ((soldUsd - boughtUsd) * toQuantity("100") > soldUsd * toQuantity(limit.toFixed(9)))
    yield {
      kind: "under-market-price",
      figures: { sold: showDollars(soldUsd), bought: showDollars(boughtUsd), limit },
    };
}

/** Why a trade may not go ahead unasked: what it buys, and its terms. */
export function* exchangeReasons(policy: Policy, { purchases = [], exchange }: Facts): Generator<Reason> {
  const { buy, maxSlippageBps, maxPriceImpactPercent } = policy;
  for (const token of purchases) if (buy !== "any" && !buy.includes(token)) yield { kind: "unlisted-purchase", token };

  if (!exchange) return;
  const { slippageBps: bps, priceImpactPercent: percent, valuation } = exchange;
  if (bps > maxSlippageBps) yield { kind: "over-slippage", figures: { bps, limit: maxSlippageBps } };
  if (percent === null) yield { kind: "unknown-price-impact" };
  else if (percent > maxPriceImpactPercent)
    yield { kind: "over-price-impact", figures: { percent, limit: maxPriceImpactPercent } };
  if (valuation) yield* valuationReasons(valuation, maxPriceImpactPercent);
}
