import type { Chain } from "../../chain/rpc/connection.ts";
import type { History } from "./history.ts";
import type { Ledger } from "./ledger.ts";

/** Why books cannot be shown to balance. */
export type Shortcoming =
  | { cause: "unfinished"; read: number; listed: number }
  | { cause: "unread" | "undated"; count: number }
  | { cause: "gaps"; count: number; account: string }
  | { cause: "short-history" | "no-stakes" | "no-rewards" };

export function wordShortcoming(shortcoming: Shortcoming): string {
  switch (shortcoming.cause) {
    case "unfinished":
      return `Time ran out with ${shortcoming.read} of the ${shortcoming.listed} transactions found so far read. Ask again: it carries on from there.`;
    case "unread":
      return `The node did not give ${shortcoming.count} of the transactions that it lists. Ask again, or use another node.`;
    case "undated":
      return `The node gives no time for ${shortcoming.count} of the transactions, so they may lie outside the period.`;
    case "gaps":
      return `No listed transaction or reward explains ${shortcoming.count} of the changes in balance, the first in ${shortcoming.account}. Those in the period have the kind unexplained.`;
    case "short-history":
      return "The node's history does not show the opening balances. Use a node with the whole history, or a later start.";
    case "no-stakes":
      return "The node did not list stake accounts, so staked SOL and its rewards may be missing.";
    case "no-rewards":
      return "The node did not give staking rewards.";
  }
}

/** A node that has dropped old blocks lists an account as if it had no past. */
async function reachesBack(chain: Chain, { scope }: History, ledgers: Ledger[]): Promise<boolean> {
  const unproven = ledgers.filter(({ hasBaseline }) => !hasBaseline);
  // The sandbox keeps everything, and gives a new wallet its SOL without a transaction.
  if (unproven.length === 0 || (await chain.cluster()).network === "sandbox") return true;
  // A node that lists one account's transaction from before the period has not dropped the period's blocks.
  if (unproven.length < ledgers.length) return true;
  try {
    const first = await chain.rpc.getFirstAvailableBlock().send();
    // With every block at hand, money that no transaction brought means that the node's index is short.
    if (first <= 1n) return unproven.every(({ opening }) => opening === 0n);
    const seconds = await chain.rpc.getBlockTime(first).send();
    return !!seconds && Number(seconds) * 1000 <= scope.since;
  } catch {
    return false;
  }
}

export async function shortcomingsOf(
  chain: Chain,
  history: History,
  ledgers: Ledger[],
  lacksRewards: boolean,
): Promise<Shortcoming[]> {
  const found: Shortcoming[] = [];
  const undated = [...history.digests.values()].filter(({ time }) => time === undefined).length;
  const gaps = ledgers.flatMap((ledger) => ledger.gaps).sort((a, b) => a.seen.slot - b.seen.slot);
  if (history.unread.size > 0) found.push({ cause: "unread", count: history.unread.size });
  if (undated > 0) found.push({ cause: "undated", count: undated });
  if (gaps[0]) found.push({ cause: "gaps", count: gaps.length, account: gaps[0].seen.account });
  if (lacksRewards) found.push({ cause: "no-rewards" });
  if (history.snapshot.lacksStakes) found.push({ cause: "no-stakes" });
  if (!(await reachesBack(chain, history, ledgers))) found.push({ cause: "short-history" });
  return found;
}
