import { type AccountMeta, type AddressLookupTableAccount, PublicKey, TransactionInstruction } from "@solana/web3.js";
import { getLookupTables } from "../../chain/lookup-tables.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { vaultAddress } from "./addresses.ts";
import type { VaultTransaction } from "./layouts.ts";

/** What a proposal has a vault run. */
export interface VaultMessage {
  vault: string;
  instructions: TransactionInstruction[];
  lookupTables: AddressLookupTableAccount[];
  /** The accounts that its execution is given, in the program's order. */
  used: AccountMeta[];
}

function missing(): never {
  throw new PurserError("NOT_FOUND", "It names an account that its lookup table does not hold.", "Reject it.");
}

/** A lookup table only grows, so an entry that resolves now is the same when the proposal runs. */
export async function readVaultMessage(chain: Chain, stored: VaultTransaction): Promise<VaultMessage> {
  const { keys, signers, writableSigners, writableOthers, lookups } = stored;
  const lookupTables = await getLookupTables(
    chain,
    lookups.map(({ table }) => table),
  );
  const own = keys.map((key, at) => ({
    pubkey: new PublicKey(key),
    isSigner: at < signers,
    isWritable: at < signers ? at < writableSigners : at < signers + writableOthers,
  }));
  const loaded = lookups.flatMap(({ writable, readonly }, table) =>
    [...writable, ...readonly].map((entry, at) => ({
      pubkey: lookupTables[table]?.state.addresses[entry] ?? missing(),
      isSigner: false,
      isWritable: at < writable.length,
    })),
  );
  const all = [...own, ...loaded.filter(({ isWritable }) => isWritable), ...loaded.filter((one) => !one.isWritable)];
  const instructions = stored.instructions.map(
    ({ program, accounts, data }) =>
      new TransactionInstruction({
        programId: (all[program] ?? missing()).pubkey,
        keys: [...accounts].map((at) => all[at] ?? missing()),
        data: Buffer.from(data),
      }),
  );
  const tables = lookupTables.map(({ key }) => ({ pubkey: key, isWritable: false }));
  const used = [...tables, ...own, ...loaded].map((account) => ({ ...account, isSigner: false }));
  return { vault: vaultAddress(stored.multisig, stored.vaultIndex), instructions, lookupTables, used };
}
