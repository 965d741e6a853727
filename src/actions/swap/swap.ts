import { z } from "zod";
import { formatSol, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { Outcome } from "../../spend/outcome.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import { assertTransferable } from "../../tools/token/token-transfer.ts";
import { getToken, toTokenUnits } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { readFunding, SOL_KEPT_BY_ALL } from "./funding.ts";
import { PAIR_INPUT, purchaseWarnings, readPair, show, slippageBps, TERMS, termsOf } from "./pair.ts";
import { planSwap } from "./plan-swap.ts";

function assertMainnet(network: Network): void {
  if (network === "mainnet") return;
  throw new PurserError(
    "UNSUPPORTED",
    `Jupiter runs only on mainnet, and this wallet is on ${network === "unknown" ? "another cluster" : network}.`,
    "get_swap_quote shows mainnet's price from here. To trade, the owner must set SOLANA_NETWORK=mainnet.",
  );
}

/** What the swap itself brought in. The wallet's change in SOL is less by the fee and rent. */
function receivedIn({ changes, wallet, fee, transactions }: Outcome, to: string, rent = "0"): string {
  const gains = changes.filter(({ owner, token }) => owner === wallet && token === to).map(({ amount }) => amount);
  return formatQuantity(
    sum([...gains, ...(to === SOL ? [fee, rent, transactions.at(-1)?.othersRent ?? "0"] : [])].map(toQuantity)),
  );
}

export const swap = defineWrite({
  name: "swap",
  title: "Swap tokens",
  description:
    "Buys or sells: swaps an exact amount of one token for another through Jupiter, on mainnet only. For just a price, use get_swap_quote.",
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
    const { chain } = context;
    assertMainnet((await chain.cluster()).network);
    const [wallet, pair] = await Promise.all([context.wallet(), readPair(input, (mint) => getToken(chain, mint))]);
    const { from, to } = pair;
    for (const { token } of [from, to]) assertTransferable(token);
    const least = input.minReceived ? toTokenUnits(input.minReceived, to.token) : 0n;
    const funding = await readFunding(chain, wallet, from, input.amount);
    const request = { ...pair, wallet, funding, least, slippageBps: input.slippageBps };
    const { step, quote, rent, ...terms } = await planSwap(request, context);
    const keepsSol = from.id === SOL && input.amount.isAll;
    return {
      summary: `Swap ${show(funding.amount, from)} for at least ${show(terms.minimum, to)}.`,
      steps: [step],
      details: {
        ...termsOf(pair, quote, { ...terms, amount: funding.amount }),
        rent: rent > 0n ? formatSol(rent) : undefined,
      },
      warnings: [
        ...purchaseWarnings(to),
        ...(keepsSol ? [`"all" keeps ${formatSol(SOL_KEPT_BY_ALL)} SOL back, for fees and rent.`] : []),
      ],
      exchange: { slippageBps: terms.slippageBps, priceImpactPercent: quote.priceImpactPercent },
    };
  },
  report(outcome, { to, rent }) {
    if (outcome.status === "confirmed") return { received: receivedIn(outcome, to, rent) };
    return outcome.status === "failed" || outcome.status === "expired" ? { rent: undefined } : {};
  },
});
