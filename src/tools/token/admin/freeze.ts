import { createFreezeAccountInstruction, createThawAccountInstruction } from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { type Account, getAccount } from "../../../chain/accounts.ts";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { PurserError } from "../../../core/errors.ts";
import { asTokenAccount, getTokenAccounts, type TokenAccount } from "../token-accounts.ts";
import { type Token, withToken } from "../tokens.ts";

export interface Holder {
  address: string;
  account: Account | null;
  /** The token account that was named, or every one that the wallet which was named has for the mint. */
  accounts: TokenAccount[];
}

export async function readHolder(chain: Chain, address: string, mint: string): Promise<Holder> {
  const reads = Promise.all([getAccount(chain, address), getTokenAccounts(chain, address, { mint })]);
  const [, [account, owned]] = await withToken(chain, mint, reads);
  const named = asTokenAccount(account);
  if (named && named.mint !== mint) {
    const problem = `${address} is a token account of another mint, ${named.mint}.`;
    throw new PurserError("INVALID_INPUT", problem, `Give the holder's wallet address; its owner is ${named.owner}.`);
  }
  return { address, account, accounts: named ? [named] : owned };
}

export function setFrozen(wallet: string, token: Token, account: string, frozen: boolean): TransactionInstruction {
  const build = frozen ? createFreezeAccountInstruction : createThawAccountInstruction;
  return build(new PublicKey(account), token.mint.address, new PublicKey(wallet), [], new PublicKey(token.program));
}
