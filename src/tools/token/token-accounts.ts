import {
  ACCOUNT_SIZE,
  AccountType,
  MINT_SIZE,
  type Mint,
  MULTISIG_SIZE,
  type Account as TokenState,
  unpackAccount,
  unpackMint,
} from "@solana/spl-token";
import { LRUCache } from "lru-cache";
import { type Account, decodeAccount, rpcAddress, toAccountInfo } from "../../chain/accounts.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { publicKeyOf } from "../../chain/public-key.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { ASSOCIATED_TOKEN_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";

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

function unpack(account: Account): TokenAccount | undefined {
  const info = toAccountInfo(account);
  const state = unpackAccount(publicKeyOf(account.address), info, info.owner);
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

/** Working out a transaction's effects reads each account a dozen times. The key is all that is read. */
const unpacked = new LRUCache<string, TokenAccount>({ maxSize: 100_000, sizeCalculation: (_, key) => key.length });

export function asTokenAccount(account: Account | null): TokenAccount | undefined {
  if (!holds(account, ACCOUNT_SIZE, AccountType.Account)) return undefined;
  const key = `${account.address} ${account.owner} ${account.lamports} ${account.data.toString("latin1")}`;
  const known = unpacked.get(key);
  if (known) return known;
  const held = unpack(account);
  if (held) unpacked.set(key, held);
  return held;
}

export function asMint(account: Account | null): Mint | undefined {
  if (!holds(account, MINT_SIZE, AccountType.Mint)) return undefined;
  const info = toAccountInfo(account);
  const mint = unpackMint(publicKeyOf(account.address), info, info.owner);
  return mint.isInitialized ? mint : undefined;
}

/** Deriving one is the dearest part of a payment, which needs it several times. */
const associated = new LRUCache<string, string>({ max: 1000 });

export function associatedAddress(owner: string, mint: string, program: string): string {
  const key = `${owner} ${mint} ${program}`;
  const address =
    associated.get(key) ?? deriveAddress(ASSOCIATED_TOKEN_PROGRAM, [owner, program, mint].map(publicKeyOf));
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
