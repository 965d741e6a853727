import { z } from "zod";
import { attempt } from "../../core/attempt.ts";
import { getQuote } from "../../tools/jupiter/quote.ts";
import { quotePool } from "../../tools/meteora/quote.ts";
import type { Token } from "../../tools/token/tokens.ts";
import { minimumOf, readPair, unitsToSell } from "../../tools/trade/pair.ts";
import { readOwnPair } from "../../tools/trade/swap-request.ts";
import type { Context } from "../context.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { readMintEverywhere } from "../market/chain-check.ts";
import { findDirectPool } from "./pool-swap.ts";
import { PAIR_INPUT, purchaseWarnings, slippageBps, TERMS, termsOf } from "./terms.ts";

const STEEP_IMPACT_PERCENT = 3;

async function readOnMainnet(context: Context, mint: string): Promise<Token> {
  const { value, failure } = (await readMintEverywhere(context, mint)).mainnet;
  if (failure) throw failure;
  return value.token;
}

function impactWarnings(percent: number | null): string[] {
  if (percent === null) return ["Jupiter gave no price impact."];
  return percent > STEEP_IMPACT_PERCENT
    ? [`This amount moves the price by ${percent}%. A smaller one loses less.`]
    : [];
}

export const getSwapQuote = defineRead({
  name: "get_swap_quote",
  title: "Swap quote",
  description:
    "How much a swap would give, by Jupiter on mainnet or by this test network's pool: expected and minimum output, price impact, route, token warnings. Needs no wallet. To trade, use swap.",
  toolset: "swap",
  network: "mainnet",
  input: { ...PAIR_INPUT, amount: fields.amount("Whole tokens to sell, as decimal text"), slippageBps },
  output: { ...TERMS, warnings: z.array(z.string()), note: z.string().optional() },
  untrusted: ["route"],
  examples: [{ request: "How much USDC would I get for 2 SOL?", input: { from: "SOL", to: "USDC", amount: "2" } }],
  async run({ slippageBps, ...input }, context) {
    // Mainnet's price does not depend on the wallet's own node.
    const { value: pool } = await attempt(context, () => findDirectPool(context, input));
    const { chain } = context;
    const pair = await (pool ? readOwnPair(chain, input) : readPair(input, (mint) => readOnMainnet(context, mint)));
    const amount = unitsToSell(input.amount, pair.from);
    const mints = { inputMint: pair.from.token.address, outputMint: pair.to.token.address };
    const quote = pool
      ? { ...quotePool(pool, pair, amount), feeBps: null }
      : await getQuote(context, { ...mints, amount, slippageBps });
    return {
      ...(pool && { network: (await chain.cluster()).network }),
      ...termsOf(pair, quote, { amount, slippageBps, minimum: minimumOf(quote.expected, slippageBps) }),
      warnings: [...impactWarnings(quote.priceImpactPercent), ...purchaseWarnings(pair.to)],
      note: quote.feeBps ? `This is after a Jupiter fee of ${quote.feeBps} bps, which swap does not pay.` : undefined,
    };
  },
});
