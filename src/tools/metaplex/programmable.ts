import { getAccount } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { TokenAccount } from "../token/token-accounts.ts";
import { type MetadataAccount, PROGRAMMABLE_STANDARDS } from "./metadata-layout.ts";
import { asMetadataAccount, metaplexAddress } from "./token-metadata.ts";

export const PROGRAMMABLE_NOTE = "A programmable NFT: only Metaplex's program can move it, under its creator's rules.";
/** The record that the program keeps beside each token account. */
export const TOKEN_RECORD_BYTES = 80;

export interface ProgrammableNft {
  held: TokenAccount;
  metadata: MetadataAccount;
}

/** Metaplex keeps every account of a programmable NFT frozen, so the metadata is read only for a frozen one. */
export async function findProgrammableNft(
  chain: Chain,
  accounts: readonly TokenAccount[],
): Promise<ProgrammableNft | undefined> {
  const held = accounts.find(({ state, amount }) => state.isFrozen && amount === 1n);
  const metadata = held && asMetadataAccount(await getAccount(chain, metaplexAddress(held.mint)));
  return held && metadata && PROGRAMMABLE_STANDARDS.includes(metadata.tokenStandard) ? { held, metadata } : undefined;
}

export const holdsProgrammableNft = async (chain: Chain, accounts: readonly TokenAccount[]): Promise<boolean> =>
  !!(await findProgrammableNft(chain, accounts));
