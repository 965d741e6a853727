import { type Account, decodeAccount, getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { asTokenAccount } from "../token/token-accounts.ts";

export function unverified(name: string, cause: string): PurserError {
  const problem = `${quoteStranger(name)} cannot be trusted: ${cause}.`;
  return new PurserError("UNSAFE_RECIPIENT", problem, "Ask its owner for the address itself.");
}

/** Anyone can make an account exist by sending it SOL; only its program can fill it. */
export function dataOf(account: Account | null | undefined, program: string): Buffer | undefined {
  return account?.owner === program ? account.data : undefined;
}

/** A name that is up for sale belongs to the marketplace's escrow, which is nobody's wallet. */
export function walletOwner(name: string, owner: string): string {
  if (!isOnCurve(owner)) throw unverified(name, `it is held by a program's account (${owner}), not by a wallet`);
  return owner;
}

async function accountsOfMint(chain: Chain, mint: string, program: string): Promise<(Account | null)[]> {
  try {
    const { value } = await chain.rpc.getTokenLargestAccounts(rpcAddress(mint)).send();
    return await getAccounts(
      chain,
      value.map(({ address }) => address),
    );
  } catch {
    // Many nodes refuse that method.
    const memcmp = { offset: 0n, bytes: mint as never, encoding: "base58" } as const;
    const found = await chain.rpc
      .getProgramAccounts(rpcAddress(program), { encoding: "base64", filters: [{ memcmp }] })
      .send();
    return found.map(({ pubkey, account }) => decodeAccount(pubkey, account));
  }
}

/** The wallet that holds a name in the form of an NFT. */
export async function nftHolder(chain: Chain, name: string, mint: string, program: string): Promise<string> {
  const accounts = (await accountsOfMint(chain, mint, program)).flatMap((account) => asTokenAccount(account) ?? []);
  const [holder, another] = accounts.filter((account) => account.mint === mint && account.amount > 0n);
  if (holder?.amount !== 1n || another) throw unverified(name, "it is an NFT with no single holder");
  return walletOwner(name, holder.owner);
}
