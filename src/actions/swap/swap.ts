import { z } from "zod";
import { formatSol, sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { fitsWithFloors } from "../../spend/exposure/floors.ts";
import type { Outcome } from "../../spend/outcome.ts";
import { getDollarPrices } from "../../spend/policy/dollar-prices.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import { valueQuote } from "../../spend/policy/valuation.ts";
import { planSwap } from "../../tools/jupiter/plan-swap.ts";
import { SOL_KEPT_BY_ALL } from "../../tools/trade/funding.ts";
import { show } from "../../tools/trade/pair.ts";
import { readSwapRequest } from "../../tools/trade/swap-request.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { assertJupiterRuns, findDirectPool, planPoolSwap } from "./pool-swap.ts";
import { PAIR_INPUT, purchaseWarnings, slippageBps, TERMS, termsOf } from "./terms.ts";

/** What the swap itself brought in. The wallet's change in SOL is less by the fee and rent. */
export function receivedIn({ changes, wallet, fee, transactions }: Outcome, to: string, rent = "0"): string {
  const gains = changes.filter(({ owner, token }) => owner === wallet && token === to).map(({ amount }) => amount);
  return formatQuantity(
    sum([...gains, ...(to === SOL ? [fee, rent, transactions.at(-1)?.othersRent ?? "0"] : [])].map(toQuantity)),
  );
}

export const swap = defineWrite({
  name: "swap",
  title: "Swap tokens",
  description:
    "Buys or sells: swaps an exact amount of one token for another, through Jupiter or, off mainnet, a Meteora pool. For just a price, use get_swap_quote.",
  toolset: "swap",
  input: {
    ...PAIR_INPUT,
    amount: fields.amount('Whole tokens to sell, or "all"'),
    slippageBps,
    minReceived: fields.amount("Least whole tokens to accept", { allowZero: true }).optional(),
  },
  output: { ...TERMS, received: z.string().optional(), rent: z.string().optional() },
  untrusted: ["route"],
  examples: [
    { request: "Buy USDC with half a SOL.", input: { from: "SOL", to: "USDC", amount: "0.5" } },
    {
      request: "Sell 25 USDC for at least 0.2 SOL.",
      input: { from: "USDC", to: "SOL", amount: "25", slippageBps: 100, minReceived: "0.2" },
    },
  ],
  async plan(input, context) {
    const pool = await findDirectPool(context, input);
    if (!pool) await assertJupiterRuns(context);
    const request = await readSwapRequest(context, input);
    const { from, to, funding } = request;
    const [{ step, quote, rent, ...terms }, priceOf] = await Promise.all([
      pool ? planPoolSwap(request, pool, context) : planSwap(request, context, fitsWithFloors),
      getDollarPrices(context, [from.id, to.id]),
    ]);
    const valuation = valueQuote({ ...from, units: funding.amount }, { ...to, units: quote.expected }, priceOf);
    const keepsSol = from.id === SOL && input.amount.isAll;
    return {
      summary: `Swap ${show(funding.amount, from)} for at least ${show(terms.minimum, to)}.`,
      steps: [step],
      details: {
        ...termsOf(request, quote, { ...terms, amount: funding.amount }),
        rent: rent > 0n ? formatSol(rent) : undefined,
      },
      warnings: [
        ...purchaseWarnings(to),
        ...(keepsSol ? [`"all" keeps ${formatSol(SOL_KEPT_BY_ALL)} SOL back, for fees and rent.`] : []),
      ],
      exchange: { slippageBps: terms.slippageBps, priceImpactPercent: quote.priceImpactPercent, valuation },
    };
  },
  report(outcome, { to, rent }) {
    if (outcome.status === "confirmed") return { received: receivedIn(outcome, to, rent) };
    return outcome.status === "failed" || outcome.status === "expired" ? { rent: undefined } : {};
  },
});
