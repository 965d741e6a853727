import { createHash } from "node:crypto";
import type { Decoder, ReadonlyUint8Array } from "@solana/kit";
import { type AccountMeta, PublicKey, TransactionInstruction } from "@solana/web3.js";
import type { Account } from "./accounts.ts";
import { decodeWhole } from "./layouts.ts";

// What all programs that are written with Anchor have in common.

export type Part = ReadonlyUint8Array | number[];

/** Anchor's tag: `account:Name` for an account, `global:name` for an instruction. */
export const tagOf = (name: string): Buffer => createHash("sha256").update(name).digest().subarray(0, 8);

export const joinParts = (parts: Part[]): Buffer => Buffer.concat(parts.map((part) => Uint8Array.from(part)));

/** Gives undefined for an account of another program or type. */
export type AccountReader<T> = (account?: Account | null) => T | undefined;

export function anchorAccount<T>(
  program: string,
  name: string,
  layout: Decoder<T>,
): AccountReader<T & { address: string }> {
  return (account) => {
    if (account?.owner !== program || !tagOf(`account:${name}`).equals(account.data.subarray(0, 8))) return undefined;
    const fields = decodeWhole(layout, account.data.subarray(8));
    return fields && { ...fields, address: account.address };
  };
}

type Role = (address: string) => AccountMeta;

const role =
  (isWritable: boolean, isSigner: boolean): Role =>
  (address) => ({ pubkey: new PublicKey(address), isWritable, isSigner });

export const read: Role = role(false, false);
export const write: Role = role(true, false);
export const signer: Role = role(false, true);
export const payer: Role = role(true, true);

export function anchorCall(program: string, name: string, keys: AccountMeta[], parts: Part[]): TransactionInstruction {
  const data = joinParts([tagOf(`global:${name}`), ...parts]);
  return new TransactionInstruction({ programId: new PublicKey(program), keys, data });
}
