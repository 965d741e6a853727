import {
  decodeWire,
  type Execution,
  type PlainTransaction,
  toPlain,
  type WireTransaction,
} from "../../chain/history/decode-transaction.ts";
import { getLookupTables } from "../../chain/lookup-tables.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { nonceAdvancedBy } from "../../tools/system/nonce.ts";
import type { UnsignedTransaction } from "../effects/simulate.ts";

/** A transaction that was built elsewhere, with its lookup tables read from the chain. */
export interface Foreign {
  decoded: WireTransaction;
  loadedAddresses: NonNullable<Execution["loadedAddresses"]>;
  /** Without inner instructions, which only a simulation shows. */
  plain: PlainTransaction;
  /** The account whose nonce its first instruction advances. */
  nonceAccount?: string;
  unsigned: UnsignedTransaction;
}

export async function readForeign(chain: Chain, wire: Uint8Array): Promise<Foreign> {
  const decoded = decodeWire(wire);
  const { lookups, ownKeys, ownWritable } = decoded;
  const tables = await getLookupTables(
    chain,
    lookups.map(({ lookupTableAddress }) => lookupTableAddress),
  );
  const load = (kind: "writableIndexes" | "readonlyIndexes"): string[] =>
    lookups.flatMap((lookup, position) =>
      lookup[kind].map((index) => {
        const address = tables[position]?.state.addresses[index];
        if (address) return address.toBase58();
        throw new PurserError(
          "INVALID_INPUT",
          `Lookup table ${lookup.lookupTableAddress} has no entry ${index}.`,
          "Have the transaction built again.",
        );
      }),
    );
  const loadedAddresses = { writable: load("writableIndexes"), readonly: load("readonlyIndexes") };
  const keys = [...ownKeys, ...loadedAddresses.writable, ...loadedAddresses.readonly];
  if (new Set(keys).size < keys.length) {
    throw new PurserError(
      "INVALID_INPUT",
      "The transaction lists an account twice.",
      "Have the transaction built again.",
    );
  }
  const plain = toPlain(decoded, { loadedAddresses });
  const [first] = plain.instructions;
  const nonceAccount = first && nonceAdvancedBy(first);
  const unsigned = {
    wire,
    keys,
    message: { ...decoded, ownKeys: keys },
    writable: [...ownWritable, ...loadedAddresses.writable],
    isDurable: !!nonceAccount,
  };
  return { decoded, loadedAddresses, plain, nonceAccount, unsigned };
}
