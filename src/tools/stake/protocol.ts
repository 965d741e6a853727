import {
  STAKE_ERROR__EPOCH_REWARDS_ACTIVE,
  STAKE_ERROR__INSUFFICIENT_DELEGATION,
  STAKE_PROGRAM_ADDRESS,
} from "@solana-program/stake";
import { type Account, type Clock, getAccountsAndClock } from "../../chain/accounts.ts";
import { type AccountDescription, type DecodedAccount, heldPowers } from "../../chain/decoded-account.ts";
import type { Position, Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { decodeInstruction } from "./decode-instruction.ts";
import { ownerEvent } from "./owner-events.ts";
import { asStakeAccount, getStakeAccounts, isLockedUp, isWithheld, stakeStateAt } from "./stake-accounts.ts";

function decodeAccount(account: Account): DecodedAccount | undefined {
  const stake = asStakeAccount(account);
  if (!stake) return undefined;
  const { lamports, staker, withdrawer } = stake;
  const { unixSeconds, epoch, custodian } = stake.lockup;
  const lockup = unixSeconds === 0n && epoch === 0n ? undefined : `${unixSeconds} ${epoch}`;
  // The staker can merge the account away and reopen it as their own.
  const free = { token: SOL, units: lamports, owner: withdrawer, sharedWith: [staker] };
  const locked = { ...free, sharedWith: custodian ? [custodian, staker] : [staker], lock: lockup };
  return {
    authorities: heldPowers({ staker, withdrawer, custodian }),
    assets: [lockup && custodian !== withdrawer ? locked : free],
    lockup,
  };
}

async function describeAccount(account: Account, _: Chain, clock: Clock): Promise<AccountDescription | undefined> {
  const stake = asStakeAccount(account);
  if (!stake) return undefined;
  const state = stakeStateAt(stake, clock.epoch);
  const delegation = state === "inactive" ? undefined : stake.delegation;
  const staked = delegation ? `${formatSol(delegation.lamports)} SOL ${state}` : "nothing staked";
  const lockup = isLockedUp(stake, clock) ? " A lockup stops withdrawals that its custodian has not signed." : "";
  const summary = `A stake account with ${staked}.${lockup}`;
  return { kind: "stake-account", summary, state, validator: delegation?.voter };
}

async function positions(chain: Chain, owner: string): Promise<Position[]> {
  const [{ clock }, stakes] = await Promise.all([getAccountsAndClock(chain, []), getStakeAccounts(chain, owner)]);
  return stakes.map((stake) => ({
    kind: "stake",
    address: stake.address,
    holdings: [{ token: SOL, units: stake.lamports }],
    isLocked: isLockedUp(stake, clock),
    notCounted: isWithheld(stake, clock) ? "locked up, and the owner cannot lift the lock" : undefined,
  }));
}

export const stake: Protocol = {
  name: "Stake",
  programs: [STAKE_PROGRAM_ADDRESS],
  decodeInstruction,
  decodeAccount,
  describeAccount,
  errors: {
    [STAKE_PROGRAM_ADDRESS]: {
      [STAKE_ERROR__INSUFFICIENT_DELEGATION]: { reason: "the stake is below the minimum delegation" },
      [STAKE_ERROR__EPOCH_REWARDS_ACTIVE]: {
        reason: "stake cannot change while rewards are being paid, at the start of an epoch",
        remedy: "Try again in a few minutes.",
      },
    },
  },
  ownerEvent,
  positions,
};
