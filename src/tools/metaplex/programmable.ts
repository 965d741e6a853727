import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import type { TokenAccount } from "../token/token-accounts.ts";
import { getTokenMetadata } from "./token-metadata.ts";

export const PROGRAMMABLE_NOTE = "A programmable NFT: only Metaplex's program can move it, under its creator's rules.";

/** Metaplex keeps every account of a programmable NFT frozen, so the metadata is read only for a frozen one. */
export async function holdsProgrammableNft(chain: Chain, accounts: readonly TokenAccount[]): Promise<boolean> {
  const mint = accounts.find(({ state, amount }) => state.isFrozen && amount === 1n)?.mint;
  return !!mint && !!(await getTokenMetadata(chain, [mint])).get(mint)?.isProgrammable;
}

export async function assertNotProgrammable(chain: Chain, accounts: readonly TokenAccount[]): Promise<void> {
  if (await holdsProgrammableNft(chain, accounts))
    throw new PurserError("TOKEN_RESTRICTED", PROGRAMMABLE_NOTE, "Purser cannot; use a wallet that supports them.");
}
