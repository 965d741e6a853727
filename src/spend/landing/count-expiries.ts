import { now } from "../../core/clock.ts";
import type { Operation, TransactionRecord } from "../journal/records.ts";

/** An older expiry says nothing of how busy the network is now. */
const RECENT_MS = 60 * 60 * 1000;

/**
 * How many recent tries at a call have expired. A call of one transaction starts a new operation each time, so its
 * tries are among `expired`. One that is carried on keeps them in its own `transactions`.
 */
export function countExpiries(own: Operation, transactions: TransactionRecord[], expired: Operation[] = []): number {
  const since = now() - RECENT_MS;
  const others = expired.filter(({ id, updatedAt }) => id !== own.id && updatedAt > since);
  const triesByItem = new Map<string, number>();
  for (const { state, items, signedAt = 0 } of transactions) {
    if (state !== "expired" || signedAt <= since) continue;
    for (const item of items) triesByItem.set(item, (triesByItem.get(item) ?? 0) + 1);
  }
  return others.length + [...triesByItem.values()].reduce((most, tries) => Math.max(most, tries), 0);
}
