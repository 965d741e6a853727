import {
  type AccountMeta,
  AccountRole,
  type Address,
  type Decoder,
  isSolanaError,
  type ReadonlyUint8Array,
} from "@solana/kit";
import type { Instruction } from "./history/decode-transaction.ts";

/** Undefined for bytes that end before the layout does, or hold a value that it does not allow. More bytes may follow. */
export function decodeWhole<T>(layout: Decoder<T>, bytes: ReadonlyUint8Array): T | undefined {
  try {
    return layout.decode(bytes);
  } catch (error) {
    if (isSolanaError(error)) return undefined;
    throw error;
  }
}

export interface KitInstruction {
  programAddress: Address;
  accounts: AccountMeta[];
  data: Uint8Array;
}

/** The form that the `parse…Instruction` functions of generated clients take. They do not read the roles. */
export function toKitInstruction({ program, accounts, data }: Instruction): KitInstruction {
  const metas = accounts.map((address) => ({ address: address as Address, role: AccountRole.READONLY }));
  return { programAddress: program as Address, accounts: metas, data };
}

type Addresses<Accounts> = { [Name in keyof Accounts]: string };

/** A parsed instruction's accounts and arguments as one record, with each account as its address. */
export function fieldsOf<Accounts extends Record<string, AccountMeta | undefined>, Data>(parsed: {
  accounts: Accounts;
  data: Data;
}): Addresses<Accounts> & Data {
  const addresses = Object.entries(parsed.accounts).map(([name, meta]) => [name, meta?.address]);
  return { ...Object.fromEntries(addresses), ...parsed.data };
}
