import {
  AuthorityType,
  createInitializeMint2Instruction,
  createSetAuthorityInstruction,
  MINT_SIZE,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { seededAccount } from "../../chain/seeded-account.ts";
import { PurserError } from "../../core/errors.ts";
import { TOKEN_PROGRAM } from "../../core/programs.ts";
import { mintInto } from "../token/admin/supply.ts";
import type { MintOrder, NewMint } from "../token/create-mint.ts";
import { tokenAccountRent } from "../token/open-token-account.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { createMetadata, editionAddress, type Label } from "./instructions.ts";
import { type MetadataAccount, MOST_BYTES } from "./metadata-layout.ts";
import { CREATION_FEE } from "./rent.ts";
import { asMetadataAccount, metaplexAddress } from "./token-metadata.ts";

const METADATA_BYTES = 607;

export function assertFits(label: Partial<Label>): void {
  for (const [field, most] of Object.entries(MOST_BYTES)) {
    if (Buffer.byteLength(label[field as keyof Label] ?? "") > most)
      throw new PurserError("INVALID_INPUT", `Metaplex takes a ${field} of at most ${most} bytes.`, "Shorten it.");
  }
}

/** A mint of the first Token program, with Metaplex metadata and its supply in the wallet, as one transaction. */
export async function createClassicMint(chain: Chain, order: MintOrder): Promise<NewMint> {
  const { wallet: owner, seed, decimals, supply, name, symbol, uri } = order;
  assertFits(order);
  const [rent, metadataRent, accountRent] = await Promise.all([
    chain.rent(MINT_SIZE),
    chain.rent(METADATA_BYTES),
    supply > 0n ? tokenAccountRent(chain, { program: TOKEN_PROGRAM }) : 0n,
  ]);
  const { key, create } = await seededAccount(owner, seed, { programId: TOKEN_PROGRAM_ID, space: MINT_SIZE, rent });
  const [wallet, token] = [new PublicKey(owner), { address: key.toBase58(), program: TOKEN_PROGRAM, decimals }];
  const destination = { owner, address: associatedAddress(owner, token.address, token.program) };
  const instructions = [
    create,
    createInitializeMint2Instruction(key, decimals, wallet, order.freezable ? wallet : null),
    createMetadata(owner, token.address, { name, symbol, uri }),
    ...(supply > 0n ? mintInto(owner, token, destination, supply) : []),
    ...(order.mintable ? [] : [createSetAuthorityInstruction(key, wallet, AuthorityType.MintTokens, null)]),
  ];
  return { address: token.address, instructions, rent: rent + metadataRent + CREATION_FEE.metadata + accountRent };
}

/** A mint's Metaplex metadata, if the wallet may still change it. */
export async function getOwnMetadata(
  chain: Chain,
  wallet: string,
  mint: string,
): Promise<{ address: string; metadata: MetadataAccount; hasEdition: boolean }> {
  const address = metaplexAddress(mint);
  const [account = null, edition] = await getAccounts(chain, [address, editionAddress(mint)]);
  const metadata = asMetadataAccount(account);
  if (!metadata) {
    const problem = `Token ${mint} has no metadata, in its mint or with Metaplex.`;
    throw new PurserError("UNSUPPORTED", problem, "Add it with Metaplex's own tools.");
  }
  if (!metadata.mutable)
    throw new PurserError("TOKEN_RESTRICTED", `The metadata of ${mint} is locked for ever.`, "Nobody can change it.");
  if (metadata.updateAuthority !== wallet) {
    const problem = `The metadata authority of ${mint} is ${metadata.updateAuthority}, not this wallet.`;
    throw new PurserError("TOKEN_RESTRICTED", problem, "Only its holder can do this.");
  }
  return { address, metadata, hasEdition: edition?.owner === account?.owner };
}
