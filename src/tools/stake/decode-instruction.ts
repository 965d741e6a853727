import { SYSVAR_CLOCK_ADDRESS, SYSVAR_RENT_ADDRESS, SYSVAR_STAKE_HISTORY_ADDRESS } from "@solana/sysvars";
import { STAKE_CONFIG_ID } from "@solana/web3.js";
import * as client from "@solana-program/stake";
import { StakeAuthorize, StakeInstruction } from "@solana-program/stake";
import type { DecodedInstruction, Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { fieldsOf, toKitInstruction } from "../../chain/layouts.ts";
import { SOL } from "../../core/known-tokens.ts";

/** Older clients list these among an instruction's accounts. The program's own client no longer does. */
export const OPTIONAL_ACCOUNTS: string[] = [
  SYSVAR_CLOCK_ADDRESS,
  SYSVAR_RENT_ADDRESS,
  SYSVAR_STAKE_HISTORY_ADDRESS,
  STAKE_CONFIG_ID.toBase58(),
];

function handOver(actor: string, stake: string, role: StakeAuthorize, heir: string): DecodedInstruction {
  const object = `the ${role === StakeAuthorize.Staker ? "staking" : "withdrawal"} authority of stake account ${stake} to ${heir}`;
  return { kind: "handover", actor, verb: "give", object };
}

export function decodeInstruction(instruction: Instruction, { payer, words }: Scene): DecodedInstruction | undefined {
  const accounts = instruction.accounts.filter((account) => !OPTIONAL_ACCOUNTS.includes(account));
  const given = toKitInstruction({ ...instruction, accounts });
  switch (client.identifyStakeInstruction(given)) {
    case StakeInstruction.Initialize: {
      const { stake, arg0: authorized } = fieldsOf(client.parseInitializeInstruction(given));
      if (authorized.withdrawer !== payer)
        return handOver(payer, stake, StakeAuthorize.Withdrawer, authorized.withdrawer);
      return { kind: "setup", actor: payer, verb: "prepare", object: `stake account ${stake}` };
    }
    case StakeInstruction.Authorize: {
      const { stake, authority, arg0: heir, arg1: role } = fieldsOf(client.parseAuthorizeInstruction(given));
      return handOver(authority, stake, role, heir);
    }
    case StakeInstruction.AuthorizeChecked: {
      const fields = fieldsOf(client.parseAuthorizeCheckedInstruction(given));
      return handOver(fields.authority, fields.stake, fields.stakeAuthorize, fields.newAuthority);
    }
    case StakeInstruction.DelegateStake: {
      const { stake, vote, stakeAuthority: actor } = fieldsOf(client.parseDelegateStakeInstruction(given));
      return { kind: "governance", actor, verb: "delegate", object: `stake account ${stake} to validator ${vote}` };
    }
    case StakeInstruction.Deactivate: {
      const { stake, stakeAuthority: actor } = fieldsOf(client.parseDeactivateInstruction(given));
      return { kind: "governance", actor, verb: "deactivate", object: `stake account ${stake}` };
    }
    case StakeInstruction.Split: {
      const { stake, splitStake, stakeAuthority: actor, args } = fieldsOf(client.parseSplitInstruction(given));
      const object = `${words.phrase(args, SOL)} from stake account ${stake} into ${splitStake}`;
      return { kind: "move", actor, verb: "split", object };
    }
    case StakeInstruction.Withdraw: {
      const { stake, recipient, withdrawAuthority: actor, args } = fieldsOf(client.parseWithdrawInstruction(given));
      const object = `${words.phrase(args, SOL)} from stake account ${stake} to ${recipient}`;
      return { kind: "move", actor, verb: "withdraw", object };
    }
    case StakeInstruction.SetLockup: {
      const { stake, authority: actor } = fieldsOf(client.parseSetLockupInstruction(given));
      return { kind: "handover", actor, verb: "change", object: `the lockup of stake account ${stake}` };
    }
    case StakeInstruction.Merge: {
      const { sourceStake: from, destinationStake: to, stakeAuthority } = fieldsOf(client.parseMergeInstruction(given));
      const object = `${from} into stake account ${to}`;
      return { kind: "move", actor: stakeAuthority, verb: "merge", object, sweep: { from, to } };
    }
    default:
      return undefined;
  }
}
