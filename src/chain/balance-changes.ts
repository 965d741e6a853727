import { SOL_DECIMALS } from "../core/amounts.ts";
import { SOL } from "../core/known-tokens.ts";

/** A signed amount in base units. For `SOL`, the owner is the account itself. */
export interface BalanceChange {
  owner: string;
  token: string;
  units: bigint;
}

export interface TokenBalance {
  accountIndex: number;
  mint: string;
  owner?: string;
  uiTokenAmount: { amount: string; decimals: number };
}

/** The part of a transaction's `meta` that says what moved. */
export interface Balances {
  preBalances: readonly bigint[];
  postBalances: readonly bigint[];
  preTokenBalances?: readonly TokenBalance[] | null;
  postTokenBalances?: readonly TokenBalance[] | null;
}

/** One entry for each owner and token, in order of first appearance, without those that come to nothing. */
export function netChanges<T extends BalanceChange>(entries: Iterable<T>): T[] {
  const totals = new Map<string, T>();
  for (const entry of entries) {
    const key = `${entry.owner} ${entry.token}`;
    const earlier = totals.get(key);
    totals.set(key, earlier ? { ...entry, units: entry.units + earlier.units } : entry);
  }
  return [...totals.values()].filter(({ units }) => units !== 0n);
}

/** What a landed transaction moved. `keys` are the message's own, then the loaded writable, then the loaded read-only. */
export function changesOfLanded(keys: readonly string[], meta: Balances): (BalanceChange & { decimals: number })[] {
  const tokens = (balances: Balances["preTokenBalances"], sign: bigint): (BalanceChange & { decimals: number })[] =>
    (balances ?? []).map(({ accountIndex, mint, owner, uiTokenAmount }) => ({
      owner: owner ?? keys[accountIndex] ?? "",
      token: mint,
      units: sign * BigInt(uiTokenAmount.amount),
      decimals: Number(uiTokenAmount.decimals),
    }));
  const lamports = keys.map((owner, index) => {
    const units = (meta.postBalances[index] ?? 0n) - (meta.preBalances[index] ?? 0n);
    return { owner, token: SOL, units, decimals: SOL_DECIMALS };
  });
  return netChanges([...lamports, ...tokens(meta.preTokenBalances, -1n), ...tokens(meta.postTokenBalances, 1n)]);
}
