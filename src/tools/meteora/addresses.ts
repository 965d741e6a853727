import { PublicKey } from "@solana/web3.js";
import { deriveAddress } from "../../chain/derive-address.ts";
import { METEORA_PROGRAM } from "./layouts.ts";

const derive = (label: string, ...addresses: string[]): string =>
  deriveAddress(METEORA_PROGRAM, [label, ...addresses.map((address) => new PublicKey(address))]);

/** Owns the vaults of every pool. */
export const POOL_AUTHORITY = "HLnpSz9h2S4hiLQ43rnSD9XkcUThA7B8hQMKmDaiTLcC";

/** The one pool of a pair that anyone may open on their own terms. The order of the mints does not matter. */
export function poolAddress(one: string, other: string): string {
  const isFirst = new PublicKey(one).toBuffer().compare(new PublicKey(other).toBuffer()) > 0;
  return isFirst ? derive("cpool", one, other) : derive("cpool", other, one);
}

export const vaultAddress = (mint: string, pool: string): string => derive("token_vault", mint, pool);
export const positionAddress = (nft: string): string => derive("position", nft);
/** Where the program puts a new position's NFT. */
export const nftAccountAddress = (nft: string): string => derive("position_nft_account", nft);
/** Meteora's permit for a token with extensions that it does not otherwise take. */
export const badgeAddress = (mint: string): string => derive("token_badge", mint);
export const eventAuthority = (): string => derive("__event_authority");
