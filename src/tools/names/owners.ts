import { base58 } from "@scure/base";
import { ACCOUNT_SIZE, AccountType } from "@solana/spl-token";
import { type Account, decodeAccount, getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { TOKEN_PROGRAM } from "../../core/programs.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { asTokenAccount } from "../token/token-accounts.ts";

function bytesAt(offset: number, bytes: string): { memcmp: { offset: bigint; bytes: never; encoding: "base58" } } {
  return { memcmp: { offset: BigInt(offset), bytes: bytes as never, encoding: "base58" } };
}

const PLAIN_ACCOUNT = { dataSize: BigInt(ACCOUNT_SIZE) };
const EXTENDED_ACCOUNT = bytesAt(ACCOUNT_SIZE, base58.encode(Uint8Array.of(AccountType.Account)));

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
    // Many nodes refuse that method. They use their index of mints only beside a filter for token accounts.
    const kinds = program === TOKEN_PROGRAM ? [PLAIN_ACCOUNT] : [PLAIN_ACCOUNT, EXTENDED_ACCOUNT];
    const queries = kinds.map((kind) =>
      chain.rpc
        .getProgramAccounts(rpcAddress(program), { encoding: "base64", filters: [bytesAt(0, mint), kind] })
        .send(),
    );
    return (await Promise.all(queries)).flat().map(({ pubkey, account }) => decodeAccount(pubkey, account));
  }
}

/** The wallet that holds a name in the form of an NFT. */
export async function nftHolder(chain: Chain, name: string, mint: string, program: string): Promise<string> {
  const accounts = (await accountsOfMint(chain, mint, program)).flatMap((account) => asTokenAccount(account) ?? []);
  const [holder, another] = accounts.filter((account) => account.mint === mint && account.amount > 0n);
  if (holder?.amount !== 1n || another) throw unverified(name, "it is an NFT with no single holder");
  return walletOwner(name, holder.owner);
}
