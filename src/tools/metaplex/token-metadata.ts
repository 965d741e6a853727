import {
  ExtensionType,
  getExtensionData,
  getMetadataPointerState,
  getTokenGroupMemberState,
  type Mint,
} from "@solana/spl-token";
import { unpack } from "@solana/spl-token-metadata";
import { PublicKey } from "@solana/web3.js";
import { type Account, getAccounts } from "../../chain/accounts.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { getTokens } from "../token/tokens.ts";
import { METADATA_LAYOUT, type MetadataAccount, PROGRAMMABLE_STANDARDS } from "./metadata-layout.ts";

export const METAPLEX_PROGRAM = "metaqbxxUerdq28cj1RbAWkYQm3ybzjb6a8bt518x1s";

/** Every text is exactly as the token's creator wrote it: clean it before showing it, and never fetch the URI. */
export interface TokenMetadata {
  standard: "token-2022" | "metaplex";
  mint: string;
  name: string;
  symbol: string;
  uri: string;
  updateAuthority: string | null;
  mutable: boolean;
  /** Its accounts are always frozen, and only Metaplex's program moves it. */
  isProgrammable?: boolean;
  /** Anyone can claim a collection; `verified` means that its authority signed. */
  collection?: { address: string; verified: boolean };
  /** Token-2022's extra key and value pairs. */
  fields: (readonly [string, string])[];
}

/** A mint's metadata account, or with more seeds one of its other accounts. */
export function metaplexAddress(mint: string, ...seeds: (string | PublicKey)[]): string {
  return deriveAddress(METAPLEX_PROGRAM, ["metadata", new PublicKey(METAPLEX_PROGRAM), new PublicKey(mint), ...seeds]);
}

/** The metadata inside a Token-2022 mint. Wallets ignore it when the mint's pointer names another account. */
export function embeddedMetadata(mint: Mint): TokenMetadata | undefined {
  const data = getExtensionData(ExtensionType.TokenMetadata, mint.tlvData);
  if (!data || !getMetadataPointerState(mint)?.metadataAddress?.equals(mint.address)) return undefined;
  const { name, symbol, uri, updateAuthority, additionalMetadata } = unpack(data);
  const group = getTokenGroupMemberState(mint)?.group;
  return {
    standard: "token-2022",
    mint: mint.address.toBase58(),
    name,
    symbol,
    uri,
    updateAuthority: updateAuthority?.toBase58() ?? null,
    mutable: updateAuthority !== undefined,
    // The token program admits no member without the group authority's signature.
    collection: group && { address: group.toBase58(), verified: true },
    fields: additionalMetadata,
  };
}

/** Undefined for any other account, and for one that is cut short. */
export const asMetadataAccount = (account: Account | null): MetadataAccount | undefined =>
  account?.owner === METAPLEX_PROGRAM ? decodeWhole(METADATA_LAYOUT, account.data) : undefined;

export function asMetaplexMetadata(account: Account | null): TokenMetadata | undefined {
  const found = asMetadataAccount(account);
  if (!found) return undefined;
  const { mint, name, symbol, uri, updateAuthority, mutable } = found;
  const [collection, isProgrammable] = [
    found.collection ?? undefined,
    PROGRAMMABLE_STANDARDS.includes(found.tokenStandard),
  ];
  return {
    standard: "metaplex",
    mint,
    name,
    symbol,
    uri,
    updateAuthority,
    mutable,
    isProgrammable,
    collection,
    fields: [],
  };
}

/**
 * The metadata of any number of mints in one round trip, by mint. One that has none is left out.
 * This reads the mints too, so `getTokens` afterwards costs nothing.
 */
export async function getTokenMetadata(chain: Chain, mints: readonly string[]): Promise<Map<string, TokenMetadata>> {
  const unique = [...new Set(mints)];
  const [tokens, accounts] = await Promise.all([
    getTokens(chain, unique),
    getAccounts(
      chain,
      unique.map((mint) => metaplexAddress(mint)),
    ),
  ]);
  const found = unique.flatMap((address, index) => {
    const mint = tokens.get(address)?.mint;
    return (mint && embeddedMetadata(mint)) ?? asMetaplexMetadata(accounts[index] ?? null) ?? [];
  });
  return new Map(found.map((metadata) => [metadata.mint, metadata]));
}
