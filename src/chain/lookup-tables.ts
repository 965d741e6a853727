import { AddressLookupTableAccount, AddressLookupTableProgram, PublicKey } from "@solana/web3.js";
import { PurserError } from "../core/errors.ts";
import { type Account, getAccounts } from "./accounts.ts";
import type { Chain } from "./rpc/connection.ts";

const HEADER_BYTES = 56;
const INITIALIZED = 1;

export function asLookupTable(account: Account | null): AddressLookupTableAccount | undefined {
  if (account?.owner !== AddressLookupTableProgram.programId.toBase58()) return undefined;
  const { address, data } = account;
  const listBytes = data.length - HEADER_BYTES;
  if (listBytes < 0 || listBytes % 32 !== 0 || data.readUInt32LE(0) !== INITIALIZED) return undefined;
  return new AddressLookupTableAccount({
    key: new PublicKey(address),
    state: AddressLookupTableAccount.deserialize(data),
  });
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
