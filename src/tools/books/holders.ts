import { ACCOUNT_SIZE, AccountLayout } from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { deriveAddress, isOnCurve } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { chunk } from "../../core/chunk.ts";
import { timeLeft, type Wait, withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { SYSTEM_PROGRAM, TOKEN_PROGRAM } from "../../core/programs.ts";
import { asTokenAccount } from "../token/token-accounts.ts";
import type { Token } from "../token/tokens.ts";

const OWNER_AT = AccountLayout.offsetOf("owner") as number;
const [OWNER_BYTES, AMOUNT_BYTES] = [32, 8];
/** The rest of the time is for the largest accounts, should the node never answer. */
const SHARE_FOR_LISTING = 0.6;
const HOLDERS_AT_ONCE = 1000;

/** Exchanges that keep all their pools' tokens under one address with no account, and that address's seed. */
const POOL_AUTHORITY_SEEDS = {
  "675kPX9MHTjS2zt1qfr1NYHuzeLXfQM9H24wFSUt1Mp8": "amm authority",
  CPMMoo8L3F4NbTegBCKVNunggL7H1ZpdTHKxQB5qKP1C: "vault_and_lp_mint_auth_seed",
  cpamdpZCGKUy5JxQXB4dcpGPiikHawvSWAd6mEn1sGG: "pool_authority",
};

export const HOLDER_KINDS = ["wallet", "pool", "program"] as const;

export interface Holder {
  owner: string;
  units: bigint;
}

export interface Holders {
  /** The largest first. */
  holders: Holder[];
  /** Why only the owners of the largest accounts are known, if so. */
  partial?: string;
}

export interface MarkedHolder extends Holder {
  kind: (typeof HOLDER_KINDS)[number];
  /** The program that controls it, where that shows. */
  program?: string;
}

async function allAccounts(chain: Chain, { address, program }: Token): Promise<Holder[]> {
  const memcmp = { offset: 0n, bytes: address as never, encoding: "base58" } as const;
  // A node uses its index for the first Token program only when the size is given too.
  const filters = program === TOKEN_PROGRAM ? [{ dataSize: BigInt(ACCOUNT_SIZE) }, { memcmp }] : [{ memcmp }];
  const dataSlice = { offset: OWNER_AT, length: OWNER_BYTES + AMOUNT_BYTES };
  const found = await chain.rpc
    .getProgramAccounts(rpcAddress(program), { encoding: "base64", filters, dataSlice })
    .send();
  return found.flatMap(({ account }) => {
    const data = Buffer.from(account.data[0], "base64");
    const units = data.length === dataSlice.length ? data.readBigUInt64LE(OWNER_BYTES) : 0n;
    return units > 0n ? { owner: new PublicKey(data.subarray(0, OWNER_BYTES)).toBase58(), units } : [];
  });
}

async function largestAccounts(chain: Chain, { address }: Token): Promise<Holder[]> {
  const { value } = await chain.rpc.getTokenLargestAccounts(rpcAddress(address)).send();
  const accounts = await getAccounts(
    chain,
    value.map((one) => one.address),
  );
  return accounts
    .flatMap((account) => asTokenAccount(account) ?? [])
    .map(({ owner, amount }) => ({ owner, units: amount }));
}

function byOwner(accounts: Holder[]): Holder[] {
  const totals = new Map<string, bigint>();
  for (const { owner, units } of accounts) if (units > 0n) totals.set(owner, (totals.get(owner) ?? 0n) + units);
  const holders = [...totals].map(([owner, units]) => ({ owner, units }));
  return holders.sort((a, b) => Number(b.units - a.units) || (a.owner < b.owner ? -1 : 1));
}

export async function getHolders(chain: Chain, token: Token, wait: Wait): Promise<Holders> {
  let partial = "The node listed no accounts.";
  try {
    const listed = await withWait(timeLeft(wait) * SHARE_FOR_LISTING, wait.signal, (brief) =>
      allAccounts(chain.during(brief), token),
    );
    // A node that has left a mint out of its index may answer with nothing, and no error.
    if (listed.length > 0 || token.mint.supply === 0n) return { holders: byOwner(listed) };
  } catch (error) {
    if (!(error instanceof PurserError) || wait.signal.aborted) throw error;
    partial = error.message;
  }
  return { holders: byOwner(await largestAccounts(chain, token)), partial };
}

/** Those that `markHolders` calls wallets, looked up a page at a time. */
export async function walletsAmong(chain: Chain, holders: readonly Holder[]): Promise<Holder[]> {
  const wallets: Holder[] = [];
  for (const page of chunk(holders, HOLDERS_AT_ONCE))
    wallets.push(...(await markHolders(chain, page)).filter(({ kind }) => kind === "wallet"));
  return wallets;
}

/** A holder is a program's if it has no key, or if a program owns its account. */
export async function markHolders(chain: Chain, holders: readonly Holder[]): Promise<MarkedHolder[]> {
  const owners = holders.map(({ owner }) => owner);
  const accounts = await getAccounts(chain, owners);
  const seeds = Object.entries(POOL_AUTHORITY_SEEDS);
  const authorities = new Map(seeds.map(([program, seed]) => [deriveAddress(program, [seed]), program]));
  return holders.map((holder, index) => {
    const account = accounts[index];
    const controller =
      authorities.get(holder.owner) ?? (account?.executable ? holder.owner : (account?.owner ?? SYSTEM_PROGRAM));
    if (controller === SYSTEM_PROGRAM) return { ...holder, kind: isOnCurve(holder.owner) ? "wallet" : "program" };
    const program = chain.protocols.programName(controller) ?? controller;
    return { ...holder, kind: chain.protocols.isExchange(controller) ? "pool" : "program", program };
  });
}
