import { z } from "zod";
import { formatSol } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { deposit } from "../../tools/lend/instructions.ts";
import { LEND_PROGRAM } from "../../tools/lend/layouts.ts";
import { sharesForDeposit } from "../../tools/lend/quotes.ts";
import { assertCanAdvance, readFunding, SOL_KEPT_BY_ALL } from "../../tools/trade/funding.ts";
import { setupAndCleanup } from "../../tools/trade/setup.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { phraseOf, planReceiptTrade, RECEIPT_TERMS, reportReceived } from "../receipt-trade.ts";
import { getCurrentMarket, leastOf, percentOf } from "./current-market.ts";

export const lend = defineWrite({
  name: "lend",
  title: "Lend a token for interest",
  description:
    "Deposits a token in Jupiter Lend for a receipt token that grows in value. The rate changes at any time; see get_lending_rates. withdraw_lent takes it back. It never borrows.",
  toolset: "lending",
  input: {
    token: fields.token(),
    amount: fields.amount('Whole tokens, or "all"'),
  },
  output: { market: z.string(), ...RECEIPT_TERMS, yearlyPercent: z.number() },
  examples: [{ request: "Put 100 USDC to work.", input: { token: "USDC", amount: "100" } }],
  async plan(input, context) {
    const { chain } = context;
    const { market, rates, lender, asset, receipt } = await getCurrentMarket(input.token, context);
    const funding = await readFunding(chain, lender.wallet, asset, input.amount);
    const legs = [
      { ...asset, funding },
      { ...receipt, comesBack: true },
    ];
    const { setup, cleanup, rent, upFront } = await setupAndCleanup(chain, lender.wallet, legs);
    assertCanAdvance(funding, upFront);
    const [gives, shares] = [{ ...asset, units: funding.amount }, sharesForDeposit(market, funding.amount)];
    const { step, details, minimum } = planReceiptTrade(
      {
        program: LEND_PROGRAM,
        gives,
        expects: { ...receipt, units: shares },
        least: leastOf(shares),
        rent,
        upFront,
        instructions: (least) => [...setup, deposit(market, lender, gives.units, least), ...cleanup],
      },
      context,
    );
    const keepsSol = asset.id === SOL && input.amount.isAll;
    return {
      summary: `Lend ${phraseOf(gives)} through Jupiter Lend, for a receipt of at least ${phraseOf(minimum)}.`,
      steps: [step],
      details: { market: market.address, ...details, yearlyPercent: percentOf(rates.interestBps + rates.rewardsBps) },
      warnings: keepsSol ? [`"all" keeps ${formatSol(SOL_KEPT_BY_ALL)} SOL back, for fees and rent.`] : [],
    };
  },
  report: reportReceived,
});
