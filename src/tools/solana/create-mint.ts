import {
  AuthorityType,
  createInitializeMetadataPointerInstruction,
  createInitializeMint2Instruction,
  createMintToCheckedInstruction,
  createSetAuthorityInstruction,
  ExtensionType,
  getMintLen,
  LENGTH_SIZE,
  TOKEN_2022_PROGRAM_ID,
  TYPE_SIZE,
} from "@solana/spl-token";
import { createInitializeInstruction, pack } from "@solana/spl-token-metadata";
import { PublicKey, SystemProgram, type TransactionInstruction } from "@solana/web3.js";
import { openTokenAccount, tokenAccountRent } from "./open-token-account.ts";
import type { Chain } from "./rpc/connection.ts";
import { associatedAddress, TOKEN_2022_PROGRAM } from "./token-accounts.ts";

export interface MintOrder {
  wallet: string;
  /** The mint's address is made from the wallet and this, so a rebuilt plan makes the same mint. */
  seed: string;
  name: string;
  symbol: string;
  uri: string;
  decimals: number;
  supply: bigint;
  mintable: boolean;
  freezable: boolean;
}

export interface NewMint {
  address: string;
  instructions: TransactionInstruction[];
  rent: bigint;
}

const programId = TOKEN_2022_PROGRAM_ID;

/** A Token-2022 mint that holds its own metadata, with its supply in the wallet, as one transaction. */
export async function createMint(chain: Chain, order: MintOrder): Promise<NewMint> {
  const { seed, name, symbol, uri, decimals, supply } = order;
  const wallet = new PublicKey(order.wallet);
  const mint = await PublicKey.createWithSeed(wallet, seed, programId);
  const token = { address: mint.toBase58(), program: TOKEN_2022_PROGRAM };
  // The account starts without room for its metadata, but must already hold the rent for it.
  const space = getMintLen([ExtensionType.MetadataPointer]);
  const metadataBytes = TYPE_SIZE + LENGTH_SIZE + pack({ mint, name, symbol, uri, additionalMetadata: [] }).length;
  const [lamports, accountRent] = await Promise.all([
    chain.rent(space + metadataBytes),
    supply > 0n ? tokenAccountRent(chain, token) : 0n,
  ]);

  const instructions = [
    SystemProgram.createAccountWithSeed({
      fromPubkey: wallet,
      basePubkey: wallet,
      seed,
      newAccountPubkey: mint,
      lamports: Number(lamports),
      space,
      programId,
    }),
    createInitializeMetadataPointerInstruction(mint, null, mint, programId),
    createInitializeMint2Instruction(mint, decimals, wallet, order.freezable ? wallet : null, programId),
    createInitializeInstruction({
      programId,
      metadata: mint,
      mint,
      updateAuthority: wallet,
      mintAuthority: wallet,
      name,
      symbol,
      uri,
    }),
  ];
  if (supply > 0n) {
    const account = new PublicKey(associatedAddress(order.wallet, token.address, token.program));
    instructions.push(
      openTokenAccount(order.wallet, order.wallet, token),
      createMintToCheckedInstruction(mint, account, wallet, supply, decimals, [], programId),
    );
  }
  if (!order.mintable)
    instructions.push(createSetAuthorityInstruction(mint, wallet, AuthorityType.MintTokens, null, [], programId));
  return { address: token.address, instructions, rent: lamports + accountRent };
}
