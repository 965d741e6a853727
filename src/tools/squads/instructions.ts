import { getU16Encoder, getU32Encoder, getU64Encoder } from "@solana/kit";
import { type AccountMeta, PublicKey, type TransactionInstruction, TransactionMessage } from "@solana/web3.js";
import { anchorCall, joinParts, type Part, payer, read, signer, write } from "../../chain/anchor.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { multisigAddress, programConfigAddress, proposalAddress, transactionAddress } from "./addresses.ts";
import { type NewSpendingLimit, SQUADS_PROGRAM } from "./layouts.ts";

const NONE = [0];
const ALL_PERMISSIONS = 7;
const ADD_SPENDING_LIMIT = 4;
const [u16, u32, u64] = [getU16Encoder().encode, getU32Encoder().encode, getU64Encoder().encode];
const key = (address: string): Buffer => new PublicKey(address).toBuffer();
const keyList = (addresses: string[]): Part[] => [u32(addresses.length), ...addresses.map(key)];
const call = (name: string, keys: AccountMeta[], ...parts: Part[]): TransactionInstruction =>
  anchorCall(SQUADS_PROGRAM, name, keys, parts);

/** A proposal, and the member who acts on it. */
export interface Place {
  multisig: string;
  index: bigint;
  member: string;
}

/** Every member may do everything, and only a vote changes the multisig. */
export function createMultisig(terms: {
  creator: string;
  createKey: string;
  treasury: string;
  members: string[];
  threshold: number;
}): TransactionInstruction {
  const { creator, createKey, treasury, members, threshold } = terms;
  const keys = [read(programConfigAddress()), write(treasury), write(multisigAddress(createKey)), signer(createKey)];
  const list = [u32(members.length), ...members.flatMap((member) => [key(member), [ALL_PERMISSIONS]])];
  const parts = [NONE, u16(threshold), ...list, u32(0), NONE, NONE];
  return call("multisig_create_v2", [...keys, payer(creator), read(SYSTEM_PROGRAM)], ...parts);
}

function propose({ multisig, index, member }: Place, name: string, parts: Part[]): TransactionInstruction[] {
  const by = [signer(member), payer(member), read(SYSTEM_PROGRAM)];
  return [
    call(name, [write(multisig), write(transactionAddress(multisig, index)), ...by], ...parts, NONE),
    call("proposal_create", [read(multisig), write(proposalAddress(multisig, index)), ...by], u64(index), [0]),
  ];
}

/** Stores instructions for the first vault to run, and opens the vote on them. */
export function proposeInstructions(
  place: Place,
  vault: string,
  instructions: TransactionInstruction[],
): TransactionInstruction[] {
  const { header, staticAccountKeys, compiledInstructions } = new TransactionMessage({
    payerKey: new PublicKey(vault),
    recentBlockhash: SYSTEM_PROGRAM,
    instructions,
  }).compileToV0Message();
  const [signers, count] = [header.numRequiredSignatures, staticAccountKeys.length];
  const message = joinParts([
    [signers, signers - header.numReadonlySignedAccounts, count - signers - header.numReadonlyUnsignedAccounts, count],
    ...staticAccountKeys.map((account) => account.toBuffer()),
    [compiledInstructions.length],
    ...compiledInstructions.flatMap(({ programIdIndex, accountKeyIndexes, data }) => [
      [programIdIndex, accountKeyIndexes.length, ...accountKeyIndexes],
      u16(data.length),
      data,
    ]),
    NONE,
  ]);
  return propose(place, "vault_transaction_create", [[0, 0], u32(message.length), message]);
}

export function proposeLimit(place: Place, limit: NewSpendingLimit): TransactionInstruction[] {
  const { createKey, vaultIndex, mint, amount, period, spenders, recipients } = limit;
  const terms = [key(createKey), [vaultIndex], key(mint), u64(amount), [period]];
  const parts = [u32(1), [ADD_SPENDING_LIMIT], ...terms, ...keyList(spenders), ...keyList(recipients)];
  return propose(place, "config_transaction_create", parts);
}

export function castVote({ multisig, index, member }: Place, vote: "approve" | "reject"): TransactionInstruction {
  return call(`proposal_${vote}`, [read(multisig), payer(member), write(proposalAddress(multisig, index))], NONE);
}

export function executeInstructions({ multisig, index, member }: Place, used: AccountMeta[]): TransactionInstruction {
  const own = [write(proposalAddress(multisig, index)), read(transactionAddress(multisig, index))];
  return call("vault_transaction_execute", [read(multisig), ...own, signer(member), ...used]);
}

/** `limits` are the spending limits that the changes add or remove. */
export function executeChanges({ multisig, index, member }: Place, limits: string[]): TransactionInstruction {
  const own = [write(proposalAddress(multisig, index)), read(transactionAddress(multisig, index))];
  const keys = [write(multisig), signer(member), ...own, payer(member), read(SYSTEM_PROGRAM), ...limits.map(write)];
  return call("config_transaction_execute", keys);
}

export interface LimitUse {
  multisig: string;
  spender: string;
  limit: string;
  vault: string;
  to: string;
  units: bigint;
  decimals: number;
  /** Absent for SOL. `from` and `into` are token accounts. */
  token?: { mint: string; program: string; from: string; into: string };
}

export function spendUnderLimit(use: LimitUse): TransactionInstruction {
  const { multisig, spender, limit, vault, to, units, decimals, token } = use;
  // Anchor reads its own program in an optional account's place as none.
  const ofToken = token
    ? [read(token.mint), write(token.from), write(token.into), read(token.program)]
    : Array.from({ length: 4 }, () => read(SQUADS_PROGRAM));
  const keys = [read(multisig), signer(spender), write(limit), write(vault), write(to), read(SYSTEM_PROGRAM)];
  return call("spending_limit_use", [...keys, ...ofToken], u64(units), [decimals], NONE);
}
