import {
  ACCOUNT_SIZE,
  AccountType,
  getAssociatedTokenAddressSync,
  MINT_SIZE,
  type Mint,
  MULTISIG_SIZE,
  type Account as TokenState,
  unpackAccount,
  unpackMint,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { LRUCache } from "lru-cache";
import { type Account, decodeAccount, rpcAddress, toAccountInfo } from "../../chain/accounts.ts";
import { publicKeyOf } from "../../chain/public-key.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_PROGRAMS } from "../../core/programs.ts";

export interface TokenAccount {
  address: string;
  mint: string;
  owner: string;
  amount: bigint;
  lamports: bigint;
  program: string;
  /** Everything else: delegate, frozen, extensions. */
  state: TokenState;
}

/** Whether the account holds a mint or a token account: by its size, or by the type byte before its extensions. */
function holds(account: Account | null, plainSize: number, type: AccountType): account is Account {
  if (!account || !TOKEN_PROGRAMS.includes(account.owner)) return false;
  const { data } = account;
  return data.length === plainSize || (data.length !== MULTISIG_SIZE && data[ACCOUNT_SIZE] === type);
}

export function asTokenAccount(account: Account | null): TokenAccount | undefined {
  if (!holds(account, ACCOUNT_SIZE, AccountType.Account)) return undefined;
  const info = toAccountInfo(account);
  const state = unpackAccount(new PublicKey(account.address), info, info.owner);
  if (!state.isInitialized) return undefined;
  const { address, lamports, owner: program } = account;
  return {
    address,
    lamports,
    program,
    state,
    mint: state.mint.toBase58(),
    owner: state.owner.toBase58(),
    amount: state.amount,
  };
}

export function asMint(account: Account | null): Mint | undefined {
  if (!holds(account, MINT_SIZE, AccountType.Mint)) return undefined;
  const info = toAccountInfo(account);
  const mint = unpackMint(new PublicKey(account.address), info, info.owner);
  return mint.isInitialized ? mint : undefined;
}

/** Deriving one is the dearest part of a payment, which needs it several times. */
const associated = new LRUCache<string, string>({ max: 1000 });

export function associatedAddress(owner: string, mint: string, program: string): string {
  const key = `${owner} ${mint} ${program}`;
  const address =
    associated.get(key) ??
    getAssociatedTokenAddressSync(publicKeyOf(mint), publicKeyOf(owner), true, publicKeyOf(program)).toBase58();
  associated.set(key, address);
  return address;
}

/** All of an owner's token accounts, associated or not, of one mint or one token program. */
export async function getTokenAccounts(
  chain: Chain,
  owner: string,
  of: { mint: string } | { program: string },
): Promise<TokenAccount[]> {
  const filter = "mint" in of ? { mint: rpcAddress(of.mint) } : { programId: rpcAddress(of.program) };
  const { value } = await chain.rpc.getTokenAccountsByOwner(rpcAddress(owner), filter, { encoding: "base64" }).send();
  return value.flatMap(({ pubkey, account }) => asTokenAccount(decodeAccount(pubkey, account)) ?? []);
}

/** All of an owner's token accounts under both token programs, in one round trip. */
export async function getAllTokenAccounts(chain: Chain, owner: string): Promise<TokenAccount[]> {
  const lists = TOKEN_PROGRAMS.map((program) => getTokenAccounts(chain, owner, { program }));
  return (await Promise.all(lists)).flat();
}
