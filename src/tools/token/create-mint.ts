import {
  AuthorityType,
  createInitializeGroupMemberPointerInstruction,
  createInitializeGroupPointerInstruction,
  createInitializeMetadataPointerInstruction,
  createInitializeMint2Instruction,
  createSetAuthorityInstruction,
  ExtensionType,
  getMintLen,
  TOKEN_2022_PROGRAM_ID,
} from "@solana/spl-token";
import { createInitializeGroupInstruction, createInitializeMemberInstruction } from "@solana/spl-token-group";
import { createInitializeInstruction, pack } from "@solana/spl-token-metadata";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import type { Chain } from "../../chain/rpc/connection.ts";
import { seededAccount } from "../../chain/seeded-account.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { mintInto } from "./admin/supply.ts";
import { tokenAccountRent } from "./open-token-account.ts";
import { associatedAddress } from "./token-accounts.ts";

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
  /** Lets other mints join this one. */
  isCollection?: boolean;
  /** The collection to join. The wallet must be its authority. */
  collection?: string;
}

export interface NewMint {
  address: string;
  instructions: TransactionInstruction[];
  rent: bigint;
}

/** Data that a mint keeps in itself: a pointer is set before the mint is initialised, and the data after. */
interface Part {
  pointer: ExtensionType;
  data: ExtensionType;
  point: typeof createInitializeMetadataPointerInstruction;
  fill(mint: PublicKey): TransactionInstruction;
}

const programId = TOKEN_2022_PROGRAM_ID;

function partsOf({ name, symbol, uri, isCollection, collection }: MintOrder, wallet: PublicKey): Part[] {
  const authorities = { programId, mintAuthority: wallet, updateAuthority: wallet };
  const parts: Part[] = [
    {
      pointer: ExtensionType.MetadataPointer,
      data: ExtensionType.TokenMetadata,
      point: createInitializeMetadataPointerInstruction,
      fill: (mint) => createInitializeInstruction({ ...authorities, metadata: mint, mint, name, symbol, uri }),
    },
  ];
  if (isCollection) {
    parts.push({
      pointer: ExtensionType.GroupPointer,
      data: ExtensionType.TokenGroup,
      point: createInitializeGroupPointerInstruction,
      fill: (mint) => createInitializeGroupInstruction({ ...authorities, group: mint, mint, maxSize: U64_MAX }),
    });
  }
  if (collection) {
    const joining = { programId, group: new PublicKey(collection), groupUpdateAuthority: wallet };
    parts.push({
      pointer: ExtensionType.GroupMemberPointer,
      data: ExtensionType.TokenGroupMember,
      point: createInitializeGroupMemberPointerInstruction,
      fill: (mint) =>
        createInitializeMemberInstruction({ ...joining, member: mint, memberMint: mint, memberMintAuthority: wallet }),
    });
  }
  return parts;
}

/** The account starts with room for its pointers only, but must already hold the rent for all that they point to. */
function sizesOf(parts: Part[], { name, symbol, uri }: MintOrder): { space: number; finalSize: number } {
  const pointers = parts.map(({ pointer }) => pointer);
  const fixed = parts.map(({ data }) => data).filter((data) => data !== ExtensionType.TokenMetadata);
  const { length } = pack({ mint: PublicKey.default, name, symbol, uri, additionalMetadata: [] });
  return {
    space: getMintLen(pointers),
    finalSize: getMintLen([...pointers, ...fixed], { [ExtensionType.TokenMetadata]: length }),
  };
}

/** A Token-2022 mint that holds its own metadata, with its supply in the wallet, as one transaction. */
export async function createMint(chain: Chain, order: MintOrder): Promise<NewMint> {
  const { wallet: owner, seed, decimals, supply } = order;
  const wallet = new PublicKey(owner);
  const parts = partsOf(order, wallet);
  const { space, finalSize } = sizesOf(parts, order);
  const [rent, accountRent] = await Promise.all([
    chain.rent(finalSize),
    supply > 0n ? tokenAccountRent(chain, { program: TOKEN_2022_PROGRAM }) : 0n,
  ]);
  const { key: mint, create } = await seededAccount(owner, seed, { programId, space, rent });
  const token = { address: mint.toBase58(), program: TOKEN_2022_PROGRAM, decimals };
  const destination = { owner, address: associatedAddress(owner, token.address, token.program) };

  const instructions = [
    create,
    ...parts.map(({ point }) => point(mint, null, mint, programId)),
    createInitializeMint2Instruction(mint, decimals, wallet, order.freezable ? wallet : null, programId),
    ...parts.map(({ fill }) => fill(mint)),
    ...(supply > 0n ? mintInto(owner, token, destination, supply) : []),
  ];
  if (!order.mintable)
    instructions.push(createSetAuthorityInstruction(mint, wallet, AuthorityType.MintTokens, null, [], programId));
  return { address: token.address, instructions, rent: rent + accountRent };
}
