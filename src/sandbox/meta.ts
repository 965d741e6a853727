import { MEMO_PROGRAMS, TOKEN_PROGRAMS } from "../core/programs.ts";
import type { Account } from "./account.ts";
import type { UnsignedTransaction } from "./machine.ts";
import type { Store } from "./store.ts";
import { readHolding, readMint, uiTokenAmount } from "./tokens.ts";
import type { Message } from "./wire.ts";

export interface Balances {
  preBalances: bigint[];
  postBalances: bigint[];
  preTokenBalances: object[];
  postTokenBalances: object[];
}

function tokenBalances(keys: readonly string[], read: (address: string) => Account | null): object[] {
  if (!keys.some((key) => TOKEN_PROGRAMS.includes(key))) return [];
  return keys.flatMap((address, accountIndex) => {
    const account = read(address);
    const holding = readHolding(account);
    const decimals = holding && readMint(read(holding.mint))?.decimals;
    if (!holding || decimals === undefined) return [];
    const { mint, owner, amount } = holding;
    return { accountIndex, mint, owner, programId: account?.owner, uiTokenAmount: uiTokenAmount(amount, decimals) };
  });
}

/** Call before the unsigned is stored: a mint that the transaction does not name is read from the store. */
export function balancesOf({ keys, accounts, written, preBalances }: UnsignedTransaction, store: Store): Balances {
  const before = (address: string): Account | null =>
    accounts.get(address) ?? (keys.all.includes(address) ? null : store.account(address));
  const after = (address: string): Account | null =>
    written.has(address) ? (written.get(address) ?? null) : before(address);
  return {
    preBalances,
    postBalances: keys.all.map((key, index) => (written.has(key) ? after(key)?.lamports : preBalances[index]) ?? 0n),
    preTokenBalances: tokenBalances(keys.all, before),
    postTokenBalances: tokenBalances(keys.all, after),
  };
}

export function statusOf(err: unknown): object {
  return err ? { Err: err } : { Ok: null };
}

export function metaOf({ report, keys }: UnsignedTransaction, balances: Balances): object {
  return {
    err: report.err,
    status: statusOf(report.err),
    fee: report.fee,
    ...balances,
    innerInstructions: report.innerInstructions,
    logMessages: report.logs,
    loadedAddresses: keys.loaded,
    rewards: [],
    returnData: report.returnData ?? undefined,
    computeUnitsConsumed: report.unitsConsumed,
  };
}

/** As `getSignaturesForAddress` gives memos: each after its length in bytes. */
export function memoOf({ instructions, staticAccounts }: Message): string | null {
  const memos = instructions
    .filter((instruction) => MEMO_PROGRAMS.includes(staticAccounts[instruction.programAddressIndex] ?? ""))
    .map(({ data = [] }) => `[${data.length}] ${Buffer.from(data)}`);
  return memos.length > 0 ? memos.join("; ") : null;
}
