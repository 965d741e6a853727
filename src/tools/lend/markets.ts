import { base58 } from "@scure/base";
import type { Base58EncodedBytes } from "@solana/kit";
import { PublicKey } from "@solana/web3.js";
import { decodeAccount, getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { asMarket, LEND_PROGRAM, LIQUIDITY_PROGRAM, type Market } from "./layouts.ts";

/** The mint authority of every receipt token. */
export const adminAddress = (): string => deriveAddress(LEND_PROGRAM, ["lending_admin"]);

export const liquidityAddress = (): string => deriveAddress(LIQUIDITY_PROGRAM, ["liquidity"]);

/** Holds what is lent of a token and not borrowed. */
export const vaultAddress = (mint: string, tokenProgram: string): string =>
  associatedAddress(liquidityAddress(), mint, tokenProgram);

export function marketAddress(mint: string): string {
  const receiptMint = deriveAddress(LEND_PROGRAM, ["f_token_mint", new PublicKey(mint)]);
  return deriveAddress(LEND_PROGRAM, ["lending", new PublicKey(mint), new PublicKey(receiptMint)]);
}

/** The markets of those of these mints that have one. */
export async function getMarkets(chain: Chain, mints: readonly string[]): Promise<Market[]> {
  return (await getAccounts(chain, mints.map(marketAddress))).flatMap((account) => asMarket(account) ?? []);
}

/** Only the program's makers can open a market, so there are few. */
export async function listMarkets(chain: Chain): Promise<Market[]> {
  const bytes = base58.encode(tagOf("account:Lending")) as Base58EncodedBytes;
  const filters = [{ memcmp: { offset: 0n, bytes, encoding: "base58" } }] as const;
  const found = await chain.rpc.getProgramAccounts(rpcAddress(LEND_PROGRAM), { encoding: "base64", filters }).send();
  return found.flatMap(({ pubkey, account }) => asMarket(decodeAccount(pubkey, account)) ?? []);
}
