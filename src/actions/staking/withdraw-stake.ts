import { z } from "zod";
import { formatSol, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { withdraw } from "../../tools/stake/instructions.ts";
import { getNextEpoch, type NextEpoch } from "../../tools/stake/next-epoch.ts";
import { getOwnPosition, type Position } from "../../tools/stake/positions.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

function howToFree({ state, lockedUntil }: Position, next: NextEpoch): string {
  if (lockedUntil) return `A lockup holds it until ${lockedUntil}.`;
  if (state === "inactive") return 'Give a smaller amount, or "all".';
  return state === "deactivating"
    ? `The stake comes free in ${next.inWords}.`
    : "Free the stake with unstake_sol first.";
}

function assertFree(position: Position, lamports: bigint, next: NextEpoch): void {
  const { address, withdrawable, rent } = position;
  if (lamports === 0n || lamports > withdrawable) {
    const problem = `${address} has ${formatSol(withdrawable)} SOL free to withdraw.`;
    throw new PurserError("INSUFFICIENT_FUNDS", problem, howToFree(position, next));
  }
  const left = position.lamports - lamports;
  if (left > 0n && left < rent) {
    const problem = `This would leave less than the stake account's rent of ${formatSol(rent)} SOL.`;
    throw new PurserError("INVALID_INPUT", problem, 'Give a smaller amount, or "all".');
  }
}

export const withdrawStake = defineWrite({
  name: "withdraw_stake",
  title: "Withdraw unstaked SOL",
  description:
    "Brings the free SOL in a stake account back to this wallet; emptying the account closes it. SOL that is still staked needs unstake_sol first.",
  toolset: "staking",
  input: {
    stakeAccount: fields.plainAddress("From list_stakes"),
    amount: fields.amount('SOL as decimal text. Default: "all" that is free').optional(),
  },
  output: { stakeAccount: z.string(), amount: z.string(), remaining: z.string() },
  examples: [{ request: "Move my unstaked SOL back to the wallet.", input: { stakeAccount: EXAMPLE.stakeAccount } }],
  identity: async ({ stakeAccount, amount }) => ({ stakeAccount, amount: amount ?? "all" }),
  async plan({ stakeAccount, amount }, context) {
    const { chain } = context;
    const wallet = await context.wallet();
    const [position, next] = await Promise.all([
      getOwnPosition(chain, wallet, stakeAccount, "withdrawer"),
      getNextEpoch(chain),
    ]);
    const lamports = amount && !amount.isAll ? toBaseUnits(amount, SOL_DECIMALS, SOL) : position.withdrawable;
    assertFree(position, lamports, next);
    const remaining = position.lamports - lamports;
    return {
      summary: `Withdraw ${formatSol(lamports)} SOL from ${stakeAccount} to this wallet${remaining > 0n ? "" : ", closing the account"}.`,
      steps: [{ instructions: withdraw(wallet, stakeAccount, lamports), intent: {} }],
      details: { stakeAccount, amount: formatSol(lamports), remaining: formatSol(remaining) },
      warnings:
        position.staked > 0n ? [`${formatSol(position.staked)} SOL stays staked. ${howToFree(position, next)}`] : [],
    };
  },
});
