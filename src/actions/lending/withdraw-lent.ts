import { z } from "zod";
import { min, parseAmount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { redeem, withdraw } from "../../tools/lend/instructions.ts";
import { LEND_PROGRAM } from "../../tools/lend/layouts.ts";
import { sharesToWithdraw, worthOf } from "../../tools/lend/quotes.ts";
import { assertCanAdvance, readFunding } from "../../tools/trade/funding.ts";
import { show, unitsToSell } from "../../tools/trade/pair.ts";
import { setupAndCleanup } from "../../tools/trade/setup.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { phraseOf, planReceiptTrade, RECEIPT_TERMS, reportReceived } from "../receipt-trade.ts";
import { type CurrentMarket, getCurrentMarket, leastOf } from "./current-market.ts";

function assertWithdrawable({ rates: { inVault }, asset }: CurrentMarket, units: bigint, lent: bigint): void {
  if (units > lent)
    throw new PurserError(
      "INSUFFICIENT_FUNDS",
      `The wallet has ${show(lent, asset)} lent.`,
      'Give a smaller amount, or "all".',
    );
  if (units > inVault)
    throw new PurserError(
      "INSUFFICIENT_FUNDS",
      `The market can pay out ${show(inVault, asset)} now; the rest is with borrowers.`,
      "Withdraw less, or try again later.",
    );
}

export const withdrawLent = defineWrite({
  name: "withdraw_lent",
  title: "Take back what was lent",
  description:
    "Withdraws a token from Jupiter Lend, with its interest, by giving back the receipt token. get_portfolio shows what is lent.",
  toolset: "lending",
  input: {
    token: fields.token("The token that was lent: mint address, or SOL, USDC…"),
    amount: fields.amount('Whole tokens to get back, or "all"'),
  },
  output: { market: z.string(), ...RECEIPT_TERMS },
  examples: [
    { request: "Take 40 USDC out of lending.", input: { token: "USDC", amount: "40" } },
    { request: "Withdraw the rest.", input: { token: "USDC", amount: "all" } },
  ],
  async plan({ token, amount }, context) {
    const { chain } = context;
    const current = await getCurrentMarket(token, context);
    const { market, lender, asset, receipt } = current;
    const funding = await readFunding(chain, lender.wallet, receipt, parseAmount("all")).catch((error: unknown) => {
      if (!(error instanceof PurserError) || error.code !== "INSUFFICIENT_FUNDS") throw error;
      throw new PurserError(error.code, `The wallet has ${show(0n, asset)} lent.`, "get_portfolio shows what is lent.");
    });
    const lent = worthOf(market, funding.amount);
    const units = amount.isAll ? lent : unitsToSell(amount, asset);
    assertWithdrawable(current, units, lent);
    const legs = [
      { ...receipt, funding },
      { ...asset, comesBack: true },
    ];
    const { setup, cleanup, rent, upFront } = await setupAndCleanup(chain, lender.wallet, legs);
    assertCanAdvance(funding, upFront);

    // The price only rises, but the node that simulates may be a moment behind the one that gave it.
    const needed = sharesToWithdraw(market, units);
    const shares = amount.isAll ? funding.amount : min(funding.amount, 2n * needed - leastOf(needed));
    const gives = { ...receipt, units: shares };
    const { step, details, minimum } = planReceiptTrade(
      {
        program: LEND_PROGRAM,
        gives,
        expects: { ...asset, units },
        least: amount.isAll ? leastOf(units) : units,
        rent,
        upFront,
        instructions: (least) => [
          ...setup,
          amount.isAll ? redeem(market, lender, shares, least) : withdraw(market, lender, units, shares),
          ...cleanup,
        ],
      },
      context,
    );
    const summary = amount.isAll
      ? `Withdraw at least ${phraseOf(minimum)} from Jupiter Lend, for the whole receipt of ${phraseOf(gives)}.`
      : `Withdraw ${phraseOf(minimum)} from Jupiter Lend, for a receipt of at most ${phraseOf(gives)}.`;
    return { summary, steps: [step], details: { market: market.address, ...details } };
  },
  report(outcome, details) {
    // The plan only bounds the receipt tokens of an exact withdrawal.
    const given = outcome.changes.find(({ owner, token }) => owner === outcome.wallet && token === details.from);
    const amount = outcome.status === "confirmed" && given ? given.amount.replace("-", "") : details.amount;
    return { ...reportReceived(outcome, details), amount };
  },
});
