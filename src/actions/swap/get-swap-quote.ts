import { z } from "zod";
import { getQuote, minimumOf } from "../../tools/jupiter/quote.ts";
import type { Token } from "../../tools/token/tokens.ts";
import { readPair, unitsToSell } from "../../tools/trade/pair.ts";
import type { Context } from "../context.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { readMintEverywhere } from "../market/chain-check.ts";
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
    "How much a swap would give on mainnet, by Jupiter: expected and minimum output, price impact, route, token warnings. Needs no wallet. To trade, use swap.",
  toolset: "swap",
  network: "mainnet",
  input: { ...PAIR_INPUT, amount: fields.amount("Whole tokens to sell, as decimal text"), slippageBps },
  output: { ...TERMS, warnings: z.array(z.string()), note: z.string().optional() },
  untrusted: ["route"],
  examples: [{ request: "How much USDC would I get for 2 SOL?", input: { from: "SOL", to: "USDC", amount: "2" } }],
  async run({ slippageBps, ...input }, context) {
    const pair = await readPair(input, (mint) => readOnMainnet(context, mint));
    const amount = unitsToSell(input.amount, pair.from);
    const mints = { inputMint: pair.from.token.address, outputMint: pair.to.token.address };
    const quote = await getQuote(context, { ...mints, amount, slippageBps });
    return {
      ...termsOf(pair, quote, { amount, slippageBps, minimum: minimumOf(quote.expected, slippageBps) }),
      warnings: [...impactWarnings(quote.priceImpactPercent), ...purchaseWarnings(pair.to)],
      note: quote.feeBps ? `This is after a Jupiter fee of ${quote.feeBps} bps, which swap does not pay.` : undefined,
    };
  },
});
