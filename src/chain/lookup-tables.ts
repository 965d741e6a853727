import { AddressLookupTableAccount, AddressLookupTableProgram, PublicKey } from "@solana/web3.js";
import { PurserError } from "../core/errors.ts";
import { type Account, getAccounts } from "./accounts.ts";
import type { Chain } from "./rpc/connection.ts";

/** Undefined for any other account, and for one that does not hold a whole table. */
export function asLookupTable(account: Account | null): AddressLookupTableAccount | undefined {
  if (account?.owner !== AddressLookupTableProgram.programId.toBase58()) return undefined;
  try {
    const state = AddressLookupTableAccount.deserialize(account.data);
    return new AddressLookupTableAccount({ key: new PublicKey(account.address), state });
  } catch {
    return undefined;
  }
}

/** Lookup tables as the chain holds them, in the order asked for. Nobody else's word on their contents will do. */
export async function getLookupTables(
  chain: Chain,
  addresses: readonly string[],
): Promise<AddressLookupTableAccount[]> {
  return (await getAccounts(chain, addresses)).map((account, index) => {
    const table = asLookupTable(account);
    if (table) return table;
    throw new PurserError(
      "NOT_FOUND",
      `The transaction uses lookup table ${addresses[index]}, which ${account ? "is another kind of account" : "does not exist"}.`,
      "Have the transaction built again, for this network.",
    );
  });
}
