import { z } from "zod";
import { getPnl as readPnl } from "../../tools/books/pnl.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { priceTokens } from "../market/price-tokens.ts";
import { fitting, priceFinder, subjectOf } from "./shared.ts";

const NO_PRICES = "Tokens on a test network have no price, so nothing has a cost.";
const CUT = "Only the largest gains and losses are listed; give token for another.";

const [text, usd] = [z.string(), z.string().nullable()];

export const getPnl = defineRead({
  name: "get_pnl",
  title: "Profit and loss",
  description:
    "Each token's cost and its realised and unrealised gain in dollars, first in, first out, from the whole history. What arrives costs its market value then, and what leaves is sold at it. For balances alone, use get_portfolio.",
  toolset: "books",
  input: {
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    token: fields.token("Only this mint, or SOL, USDC…").optional(),
    since: fields.since("Count realised gains from this day, like 2026-01-01").optional(),
  },
  output: {
    owner: text,
    complete: z.boolean(),
    reasons: z.array(text).optional(),
    realisedUsd: usd,
    unrealisedUsd: usd,
    tokens: z.array(
      z.object({
        token: text,
        symbol: text.optional(),
        amount: text,
        costUsd: usd,
        valueUsd: usd,
        realisedUsd: text,
        unrealisedUsd: usd,
        heldWithoutCost: text.optional(),
        soldWithoutCost: text.optional(),
        soldWithoutPrice: text.optional(),
      }),
    ),
    totalTokens: z.number(),
    note: text.optional(),
  },
  examples: [
    { request: "Am I up or down?", input: {} },
    { request: "What have I made on SOL this year?", input: { token: "SOL", since: "2026-01-01" } },
  ],
  async run({ since = 0, ...input }, context) {
    const subject = await subjectOf(context, input);
    const isMainnet = (await context.chain.cluster()).network === "mainnet";
    const { tokens, reasons, notes, ...totals } = await readPnl(
      context,
      { ...subject, since },
      {
        past: priceFinder(context),
        present: async (wanted) => (isMainnet ? (await priceTokens(context, wanted)).prices : new Map()),
      },
    );
    const head = { owner: subject.owner, ...totals, reasons: totals.complete ? undefined : reasons };
    const shown = await fitting(context, tokens, [head, notes, NO_PRICES, CUT]);
    const note = [isMainnet ? [] : NO_PRICES, notes, shown.length < tokens.length ? CUT : []].flat().join(" ");
    return { ...head, tokens: shown, totalTokens: tokens.length, note: note || undefined };
  },
});
