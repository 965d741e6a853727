import { asLookupTable } from "../chain/lookup-tables.ts";
import { LOOKUP_TABLE_PROGRAM } from "../core/programs.ts";
import type { Account } from "./account.ts";
import { lookupsOf, type Message } from "./wire.ts";

export interface AccountKeys {
  /** In the order that instructions and balances index them. */
  all: string[];
  writable: Set<string>;
  loaded: { writable: string[]; readonly: string[] };
}

function writableStaticKeys({ header, staticAccounts }: Message): string[] {
  const signers = header.numSignerAccounts;
  return [
    ...staticAccounts.slice(0, signers - header.numReadonlySignerAccounts),
    ...staticAccounts.slice(signers, staticAccounts.length - header.numReadonlyNonSignerAccounts),
  ];
}

/** The accounts that a message names, lookup tables included, or why a table cannot serve it. */
export function resolveKeys(message: Message, read: (address: string) => Account | null): AccountKeys | string {
  const loaded: AccountKeys["loaded"] = { writable: [], readonly: [] };
  for (const { lookupTableAddress, writableIndexes, readonlyIndexes } of lookupsOf(message)) {
    const table = read(lookupTableAddress);
    if (!table) return "Transaction loads an address table account that doesn't exist";
    if (table.owner !== LOOKUP_TABLE_PROGRAM) return "Transaction loads an address table account with an invalid owner";
    const entries = asLookupTable({ ...table, address: lookupTableAddress })?.state.addresses ?? [];
    if ([...writableIndexes, ...readonlyIndexes].some((index) => index >= entries.length)) {
      return "Transaction address table lookup uses an invalid index";
    }
    const entry = (index: number): string => String(entries[index]);
    loaded.writable.push(...writableIndexes.map(entry));
    loaded.readonly.push(...readonlyIndexes.map(entry));
  }
  return keysOf(message, loaded);
}

export function keysOf(message: Message, loaded: AccountKeys["loaded"]): AccountKeys {
  return {
    all: [...message.staticAccounts, ...loaded.writable, ...loaded.readonly],
    writable: new Set([...writableStaticKeys(message), ...loaded.writable]),
    loaded,
  };
}
