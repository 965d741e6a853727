import { z } from "zod";
import { type Account, getAccount } from "../../chain/accounts.ts";
import { formatSol, max, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { asStakeAccount, STAKE_ACCOUNT_SIZE } from "../../tools/stake/stake-accounts.ts";
import { withdrawSol } from "../../tools/stake-pool/instructions.ts";
import { lamportsFor, quoteWithdrawal, unitsWithin } from "../../tools/stake-pool/quotes.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { type Draw, drawFrom, tokenTransfer } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { unitsToSell } from "../../tools/trade/pair.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { lessBps, phraseOf, planReceiptTrade, RECEIPT_TERMS, reportReceived } from "../receipt-trade.ts";
import {
  assertFits,
  type CurrentPool,
  costPercent,
  getCurrentPool,
  POOL_SLIPPAGE_BPS,
  poolField,
  poolIdentity,
  termsOfPool,
} from "./current-pool.ts";

/** Most of a pool's SOL is with validators. Only what lies in its reserve can be paid out at once. */
function assertInReserve({ pool, token }: CurrentPool, reserve: Account | null, rent: bigint, lamports: bigint): void {
  // Versions of the program differ in which of the two figures for rent they keep back.
  const free = max(0n, (reserve?.lamports ?? 0n) - max(rent, asStakeAccount(reserve)?.rentReserve ?? 0n));
  if (lamports <= free) return;
  const most = unitsWithin(pool, free);
  const less =
    quoteWithdrawal(pool, most) > 0n ? `Unstake at most ${formatTokens(most, token)}` : "Try again next epoch";
  throw new PurserError(
    "INSUFFICIENT_FUNDS",
    `This takes ${formatSol(lamports)} SOL, and the pool's reserve can pay out ${formatSol(free)} now.`,
    `${less}, or sell the token with swap.`,
  );
}

export const liquidUnstake = defineWrite({
  name: "liquid_unstake",
  title: "Turn a liquid token back into SOL",
  description:
    "Returns an SPL stake pool's token, such as JitoSOL, for SOL from the pool's reserve, at once and less the pool's fee. For a stake account, use unstake_sol.",
  toolset: "staking",
  input: {
    pool: poolField(),
    amount: fields.amount('Whole pool tokens, not SOL, or "all"'),
  },
  output: { pool: z.string(), ...RECEIPT_TERMS, costPercent: z.number() },
  examples: [{ request: "Turn all my JitoSOL back into SOL.", input: { pool: "JitoSOL", amount: "all" } }],
  identity: poolIdentity,
  async plan(input, context) {
    const { chain } = context;
    const wallet = await context.wallet();
    const current = await getCurrentPool(input.pool, context);
    const { pool, token, updates } = current;
    if (pool.withdrawalAuthority && pool.withdrawalAuthority !== wallet) {
      const problem = `Pool ${pool.address} pays out SOL only with the signature of ${pool.withdrawalAuthority}.`;
      throw new PurserError("FORBIDDEN", problem, "Sell its token with swap.");
    }
    const [held, reserve, reserveRent] = await Promise.all([
      getTokenAccounts(chain, wallet, { mint: token.address }),
      current.reserve ?? getAccount(chain, pool.reserve),
      chain.rent(STAKE_ACCOUNT_SIZE),
    ]);
    const side = { id: token.address, token };
    const draws = drawFrom(held, input.amount.isAll ? "all" : unitsToSell(input.amount, side), token);
    const gives = { ...side, units: sum(draws.map(({ units }) => units)) };
    const lamports = quoteWithdrawal(pool, gives.units);
    assertInReserve(current, reserve, reserveRent, lamports);

    // The program burns from one account, so the others pay into the largest first.
    const [{ account }, ...others] = draws as [Draw, ...Draw[]];
    const destination = { owner: wallet, address: account, existing: held.find(({ address }) => address === account) };
    const gather = others.length > 0 ? await tokenTransfer(chain, { wallet, token, draws: others, destination }) : [];
    const { step, details, minimum } = planReceiptTrade(
      {
        program: pool.program,
        gives,
        expects: { id: SOL, units: lamports },
        least: lessBps(lamports, POOL_SLIPPAGE_BPS),
        rent: 0n,
        instructions: (least) => [...updates, ...gather, withdrawSol(pool, { wallet, account }, gives.units, least)],
      },
      context,
    );
    assertFits(current, step, wallet);
    const percent = costPercent(lamportsFor(pool, gives.units), lamports);
    return {
      summary: `Unstake ${phraseOf(gives)} from pool ${pool.address} for at least ${phraseOf(minimum)}.`,
      steps: [step],
      details: { pool: pool.address, ...details, costPercent: percent },
      ...termsOfPool(current, percent, "of this withdrawal"),
    };
  },
  report: reportReceived,
});
