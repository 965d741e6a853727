import { getPausableConfig } from "@solana/spl-token";
import { type Account, getAccount } from "../../../chain/accounts.ts";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { PurserError } from "../../../core/errors.ts";
import { resolveToken, SOL } from "../../../core/known-tokens.ts";
import { decodeAccount } from "../decode-account.ts";
import { type Token, withToken } from "../tokens.ts";

/** A token over which the wallet holds a power, with the mint's own account. */
export interface Administered {
  token: Token;
  account: Account;
}

/** The mint that a `token` argument names, where SOL will not do. */
export async function resolveMint(chain: Chain, token: string): Promise<string> {
  const mint = resolveToken((await chain.cluster()).network, token);
  if (mint !== SOL) return mint;
  throw new PurserError("INVALID_INPUT", "SOL is the network's own coin, not a token.", "Give a token's mint address.");
}

/** `power` is a name that `mintAuthorities` uses. */
export function assertHolds(wallet: string, power: string, account: Account): void {
  const holder = decodeAccount(account)?.authorities[power];
  if (holder === wallet) return;
  if (holder) {
    const problem = `The ${power} of ${account.address} is ${holder}, not this wallet.`;
    throw new PurserError("TOKEN_RESTRICTED", problem, "Only its holder can do this.");
  }
  const remedy = "Nobody can do this: an authority that was never set, or was given up, cannot be added.";
  throw new PurserError("TOKEN_RESTRICTED", `Token ${account.address} has no ${power}.`, remedy);
}

export async function readMintAccount(chain: Chain, mint: string): Promise<Administered> {
  const [token, account] = await withToken(chain, mint, getAccount(chain, mint));
  if (!account) throw new PurserError("NOT_FOUND", `Token ${mint} has just been closed.`, "Check the mint address.");
  return { token, account };
}

/** Reads a token, and refuses unless the wallet holds this power over it. */
export async function administer(chain: Chain, wallet: string, mint: string, power: string): Promise<Administered> {
  const read = await readMintAccount(chain, mint);
  assertHolds(wallet, power, read.account);
  return read;
}

/** A pause stops minting and burning as well as transfers. */
export function assertNotPaused({ mint, address }: Token): void {
  if (getPausableConfig(mint)?.paused)
    throw new PurserError("TOKEN_RESTRICTED", `Token ${address} is paused.`, "Wait until its issuer resumes it.");
}
