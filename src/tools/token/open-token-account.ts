import {
  createAssociatedTokenAccountIdempotentInstruction,
  ExtensionType,
  getAccountLen,
  getAccountTypeOfMintType,
} from "@solana/spl-token";
import type { TransactionInstruction } from "@solana/web3.js";
import { publicKeyOf } from "../../chain/public-key.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { extensionSizes } from "./extensions.ts";
import { associatedAddress } from "./token-accounts.ts";
import type { Token } from "./tokens.ts";

/** Opens the owner's associated account, and does nothing if another transaction got there first. */
export function openTokenAccount(
  payer: string,
  owner: string,
  token: Pick<Token, "address" | "program">,
): TransactionInstruction {
  return createAssociatedTokenAccountIdempotentInstruction(
    publicKeyOf(payer),
    publicKeyOf(associatedAddress(owner, token.address, token.program)),
    publicKeyOf(owner),
    publicKeyOf(token.address),
    publicKeyOf(token.program),
  );
}

/** The most that opening an associated account can cost. Leave `mint` out for one with no account extensions. */
export function tokenAccountRent(
  chain: Chain,
  { program, mint }: Pick<Token, "program"> & Partial<Pick<Token, "mint">>,
): Promise<bigint> {
  if (program !== TOKEN_2022_PROGRAM) return chain.rent(getAccountLen([]));
  const required = (mint ? [...extensionSizes(mint.tlvData).keys()] : []).map(getAccountTypeOfMintType).filter(Boolean);
  return chain.rent(getAccountLen([ExtensionType.ImmutableOwner, ...required]));
}
