import { ExtensionType } from "@solana/spl-token";
import { createUpdateFieldInstruction, Field, pack } from "@solana/spl-token-metadata";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { max } from "../../../core/amounts.ts";
import type { TokenMetadata } from "../../metaplex/token-metadata.ts";
import { solTransfer } from "../../system/sol-transfer.ts";
import { extensionSizes, sizeWith } from "../extensions.ts";
import type { Administered } from "./administer.ts";

const FIELDS = { name: Field.Name, symbol: Field.Symbol, uri: Field.Uri } as const;

export type MetadataField = keyof typeof FIELDS;
export type MetadataEdit = readonly [field: MetadataField, value: string];
export const METADATA_FIELDS = Object.keys(FIELDS) as MetadataField[];

/** The mint resizes itself, but must be given the rent for any growth. */
export async function updateMetadata(
  chain: Chain,
  wallet: string,
  { token, account }: Administered,
  old: TokenMetadata,
  edits: MetadataEdit[],
): Promise<{ instructions: TransactionInstruction[]; rent: bigint }> {
  const [mint, updateAuthority, programId] = [token.mint.address, new PublicKey(wallet), new PublicKey(token.program)];
  const { name, symbol, uri, fields } = { ...old, ...Object.fromEntries(edits) };
  const { length } = pack({ mint, name, symbol, uri, additionalMetadata: fields });
  const size = sizeWith(extensionSizes(token.mint.tlvData).set(ExtensionType.TokenMetadata, length));
  const rent = size > account.data.length ? max(0n, (await chain.rent(size)) - account.lamports) : 0n;
  const updates = edits.map(([field, value]) =>
    createUpdateFieldInstruction({ programId, metadata: mint, updateAuthority, field: FIELDS[field], value }),
  );
  return { instructions: rent > 0n ? [solTransfer(wallet, token.address, rent), ...updates] : updates, rent };
}
