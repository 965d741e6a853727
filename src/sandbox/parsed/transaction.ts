import { type AccountKeys, keysOf } from "../account-keys.ts";
import type { InnerInstruction } from "../report.ts";
import type { Message } from "../wire.ts";
import { parseInstruction } from "./instructions.ts";

export interface StoredMeta {
  loadedAddresses: AccountKeys["loaded"];
  innerInstructions: { index: number; instructions: InnerInstruction[] }[];
}

/** A transaction in the `json` form. */
export interface PlainTransaction {
  signatures: string[];
  message: { header: object; instructions: InnerInstruction[] } & Record<string, unknown>;
}

/** Turns a landed transaction's `json` form into `jsonParsed`. */
export function parseTransaction(message: Message, plain: PlainTransaction, stored: StoredMeta): object {
  const { loadedAddresses, innerInstructions, ...meta } = stored;
  const { all, writable } = keysOf(message, loadedAddresses);
  const keyAt = (index: number): string => all[index] as string;
  const parse = ({ programIdIndex, accounts, data, stackHeight }: InnerInstruction): object => ({
    ...parseInstruction(keyAt(programIdIndex), accounts.map(keyAt), data),
    stackHeight,
  });
  const accountKeys = all.map((pubkey, index) => ({
    pubkey,
    writable: writable.has(pubkey),
    signer: index < message.header.numSignerAccounts,
    source: index < message.staticAccounts.length ? "transaction" : "lookupTable",
  }));
  const { header: _, instructions, ...rest } = plain.message;
  const inner = innerInstructions.map((group) => ({ ...group, instructions: group.instructions.map(parse) }));
  return {
    meta: { ...meta, innerInstructions: inner },
    transaction: { ...plain, message: { ...rest, accountKeys, instructions: instructions.map(parse) } },
  };
}
