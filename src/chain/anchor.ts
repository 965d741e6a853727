import { createHash } from "node:crypto";
import type { ReadonlyUint8Array } from "@solana/kit";
import { type AccountMeta, PublicKey, TransactionInstruction } from "@solana/web3.js";

// What all programs that are written with Anchor have in common.

export type Part = ReadonlyUint8Array | number[];

/** Anchor's tag: `account:Name` for an account, `global:name` for an instruction. */
export const tagOf = (name: string): Buffer => createHash("sha256").update(name).digest().subarray(0, 8);

export const joinParts = (parts: Part[]): Buffer => Buffer.concat(parts.map((part) => Uint8Array.from(part)));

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
