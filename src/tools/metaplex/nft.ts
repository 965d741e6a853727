import type { Mint } from "@solana/spl-token";
import { cleanText } from "../../core/untrusted.ts";
import { readEmbedded } from "./document.ts";
import type { TokenMetadata } from "./token-metadata.ts";

export const MOST_CHARACTERS = { name: 64, symbol: 16, uri: 300, description: 300, attribute: 64 } as const;

/** Its texts are cleaned, but are still a stranger's. Never fetch the URIs. */
export interface Nft {
  address: string;
  name: string;
  symbol: string;
  uri: string;
  standard: TokenMetadata["standard"] | "compressed" | "core" | "none";
  programmable?: true;
  /** Only one whose authority vouched for the NFT: anyone can claim any. */
  collection: string | null;
  unverifiedCollection?: string;
  updateAuthority: string | null;
  mutable: boolean;
  attributes: { trait: string; value: string }[];
  description?: string;
  image?: string;
}

/** A supply of nothing is one that was burnt. */
export const isNftMint = ({ decimals, supply, mintAuthority }: Mint): boolean =>
  decimals === 0 && (supply === 1n || (supply === 0n && mintAuthority === null));

export function nftOf(address: string, metadata: TokenMetadata | undefined): Nft {
  const { name = "", symbol = "", uri = "", fields = [], collection } = metadata ?? {};
  return {
    address,
    name: cleanText(name, MOST_CHARACTERS.name),
    symbol: cleanText(symbol, MOST_CHARACTERS.symbol),
    uri: cleanText(uri, MOST_CHARACTERS.uri),
    standard: metadata?.standard ?? "none",
    programmable: metadata?.isProgrammable || undefined,
    collection: collection?.verified ? collection.address : null,
    unverifiedCollection: collection?.verified ? undefined : collection?.address,
    updateAuthority: metadata?.updateAuthority ?? null,
    mutable: metadata?.mutable ?? false,
    ...readEmbedded(uri),
    attributes: fields.map(([trait, value]) => ({
      trait: cleanText(trait, MOST_CHARACTERS.attribute),
      value: cleanText(value, MOST_CHARACTERS.attribute),
    })),
  };
}
