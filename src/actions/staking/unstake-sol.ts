import { z } from "zod";
import { formatSol, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Step } from "../../spend/plan.ts";
import { deactivate, deactivatePart } from "../../tools/stake/instructions.ts";
import { getNextEpoch, type NextEpoch } from "../../tools/stake/next-epoch.ts";
import { getOwnPosition, type Position } from "../../tools/stake/positions.ts";
import { STAKE_ACCOUNT_SIZE } from "../../tools/stake/stake-accounts.ts";
import { getMinimumDelegation } from "../../tools/stake/validators.ts";
import type { PlanContext } from "../context.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

function assertStaked({ address, state, staked }: Position, lamports: bigint, next: NextEpoch): void {
  if (state === "inactive")
    throw new PurserError("INVALID_INPUT", `Nothing is staked in ${address}.`, "Take its SOL out with withdraw_stake.");
  if (state === "deactivating")
    throw new PurserError(
      "INVALID_INPUT",
      `${address} is already unstaking.`,
      `Use withdraw_stake from ${next.inWords}.`,
    );
  if (lamports > staked) {
    const problem = `${address} has ${formatSol(staked)} SOL staked.`;
    throw new PurserError("INSUFFICIENT_FUNDS", problem, 'Give a smaller amount, or "all".');
  }
}

async function splitOff(
  { chain, operationId }: PlanContext,
  position: Position,
  lamports: bigint,
): Promise<{ address: string; step: Step }> {
  const { staker: wallet, withdrawer, staked } = position;
  const [minimum, rent] = await Promise.all([getMinimumDelegation(chain), chain.rent(STAKE_ACCOUNT_SIZE)]);
  if (withdrawer !== wallet) {
    const problem = `This stake belongs to ${withdrawer}, so this wallet does not split it.`;
    throw new PurserError("UNSUPPORTED", problem, 'Unstake "all".');
  }
  if (lamports < minimum || staked - lamports < minimum) {
    const problem = `Both the part that is unstaked and the part that stays must be at least ${formatSol(minimum)} SOL.`;
    const range = staked >= 2n * minimum ? `${formatSol(minimum)} to ${formatSol(staked - minimum)} SOL, or ` : "";
    throw new PurserError("INVALID_INPUT", problem, `Unstake ${range}"all".`);
  }
  const { address, instructions } = await deactivatePart(
    { wallet, seed: operationId, rent },
    position.address,
    lamports,
  );
  // The new account inherits any lockup and its custodian, which the policy then puts to the owner.
  return { address, step: { instructions, intent: { spends: { [SOL]: rent }, authorities: [address] } } };
}

export const unstakeSol = defineWrite({
  name: "unstake_sol",
  title: "Unstake SOL",
  description:
    "Stops staking all or part of a stake account; a part moves to a new account. The SOL comes free when the epoch ends, and withdraw_stake then brings it back to the wallet.",
  toolset: "staking",
  input: {
    stakeAccount: fields.plainAddress("From list_stakes"),
    amount: fields.amount('SOL as decimal text, or "all"'),
  },
  output: { stakeAccount: z.string(), amount: z.string(), freeFromEpoch: z.number(), note: z.string().optional() },
  examples: [{ request: "Stop staking this.", input: { stakeAccount: EXAMPLE.stakeAccount, amount: "all" } }],
  async plan({ stakeAccount, amount }, context) {
    const { chain } = context;
    const wallet = await context.wallet();
    const [position, next] = await Promise.all([
      getOwnPosition(chain, wallet, stakeAccount, "staker"),
      getNextEpoch(chain),
    ]);
    const lamports = amount.isAll ? position.staked : toBaseUnits(amount, SOL_DECIMALS, SOL);
    assertStaked(position, lamports, next);
    const { address, step } =
      lamports < position.staked
        ? await splitOff(context, position, lamports)
        : {
            address: stakeAccount,
            step: { instructions: deactivate(wallet, stakeAccount), intent: { governs: [stakeAccount] } },
          };

    const neverEarned = position.state === "activating";
    const where = address === stakeAccount ? "" : `, moving it to the new stake account ${address}`;
    const when = neverEarned ? "at once" : `in ${next.inWords}`;
    return {
      summary: `Unstake ${formatSol(lamports)} SOL from ${stakeAccount}${where}. It comes free ${when}.`,
      steps: [step],
      details: { stakeAccount: address, amount: formatSol(lamports), freeFromEpoch: next.number - Number(neverEarned) },
      warnings: position.lockedUntil ? [`A lockup stops any withdrawal until ${position.lockedUntil}.`] : [],
    };
  },
  report: ({ status }) => (status === "confirmed" ? { note: "Once it is free, use withdraw_stake." } : {}),
});
