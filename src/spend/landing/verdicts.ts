import type { Signature } from "@solana/keys";
import { formatSol, max, sum } from "../../core/amounts.ts";
import { pause, type Wait } from "../../core/deadline.ts";
import { asSpent, SOL } from "../../core/known-tokens.ts";
import { chunk } from "../../tools/solana/accounts.ts";
import { changesOfLanded } from "../../tools/solana/balance-changes.ts";
import { describeFailure } from "../../tools/solana/failure.ts";
import type { Chain } from "../../tools/solana/rpc/connection.ts";
import { plainToken } from "../../tools/solana/tokens.ts";
import { showChanges } from "../effects/display.ts";
import type { PendingTransaction, TransactionRecord } from "../journal/records.ts";
import { formatQuantity, tally, toQuantity } from "../policy/quantity.ts";
import { getNonce } from "./lifetime.ts";

export const SIGNATURES_PER_REQUEST = 256;

interface Lookup {
  /** Confirmed or failed. A transaction that is merely processed can still vanish, and is in neither list. */
  landed: PendingTransaction[];
  unseen: PendingTransaction[];
  /** The oldest slot among the replies. */
  slot: number;
}

function landedWith(record: PendingTransaction, error: unknown): PendingTransaction {
  if (!error) return { ...record, state: "confirmed" };
  const changes = [{ owner: record.feePayer, token: SOL, amount: `-${record.fee}` }];
  const { reason } = describeFailure(error, null, record.programs);
  const costs = { [SOL]: record.feePayer === record.wallet ? record.fee : "0" };
  return { ...record, state: "failed", error: reason, changes, costs, readBackWith: undefined };
}

export async function lookUp(
  chain: Chain,
  pending: PendingTransaction[],
  searchTransactionHistory: boolean,
): Promise<Lookup> {
  const found: Lookup = { landed: [], unseen: [], slot: Number.POSITIVE_INFINITY };
  for (const page of chunk(pending, SIGNATURES_PER_REQUEST)) {
    const signatures = page.map(({ signature }) => signature as Signature);
    const { context, value } = await chain.rpc.getSignatureStatuses(signatures, { searchTransactionHistory }).send();
    found.slot = Math.min(found.slot, Number(context.slot));
    for (const [index, record] of page.entries()) {
      const status = value[index];
      if (status === null) found.unseen.push(record);
      else if (status?.confirmationStatus === "confirmed" || status?.confirmationStatus === "finalized")
        found.landed.push(landedWith(record, status.err));
    }
  }
  return found;
}

/** The transactions that can no longer land, and a finalized slot by which that was so for all of them. */
async function findOverdue(
  node: Chain,
  pending: PendingTransaction[],
): Promise<{ overdue: PendingTransaction[]; since: number }> {
  const finalized = await node.rpc.getEpochInfo({ commitment: "finalized" }).send();
  const overdue = pending.filter(({ lifetime }) => Number(finalized.blockHeight) > lifetime.lastValidBlockHeight);
  let since = Number(finalized.absoluteSlot);
  for (const record of pending) {
    const { nonceAccount, blockhash, firstSlot } = record.lifetime;
    if (!nonceAccount) continue;
    const { nonce, slot } = await getNonce(node, nonceAccount, "finalized");
    if (nonce === blockhash || slot < firstSlot) continue;
    overdue.push(record);
    since = Math.max(since, slot);
  }
  return { overdue, since };
}

/** A transaction is known by its fee payer's signature, so another payer could have landed it under a second one. */
function expired(record: PendingTransaction): PendingTransaction {
  const costs = record.feePayer === record.wallet ? {} : record.costs;
  return { ...record, state: "expired", fee: "0", changes: [], costs, readBackWith: undefined };
}

/**
 * Settles the transactions that can no longer land, by asking one node. One is expired only if the finalized
 * chain has passed its blockhash or nonce, and afterwards the node, at least that far along and with history from
 * before the transaction was made, has no trace of it. Anything less leaves it pending.
 */
export async function settleOverdue(node: Chain, pending: PendingTransaction[]): Promise<PendingTransaction[]> {
  const { overdue, since } = await findOverdue(node, pending);
  if (overdue.length === 0) return [];
  const { landed, unseen, slot } = await lookUp(node, overdue, true);
  if (unseen.length === 0 || !(slot >= since)) return landed;
  const historyStart = await node.rpc
    .getFirstAvailableBlock()
    .send()
    .then(Number, () => Number.POSITIVE_INFINITY);
  return [...landed, ...unseen.filter(({ lifetime }) => historyStart <= lifetime.firstSlot).map(expired)];
}

/** Replaces simulated changes with the real ones. The limits count whichever is greater. */
export async function readBack(chain: Chain, record: PendingTransaction, wait: Wait): Promise<TransactionRecord> {
  const options = { encoding: "json", maxSupportedTransactionVersion: 1 } as const;
  for (;;) {
    const landed = await chain.rpc.getTransaction(record.signature as Signature, options).send();
    if (landed?.meta) {
      const { meta, transaction } = landed;
      const keys = [
        ...transaction.message.accountKeys,
        ...(meta.loadedAddresses?.writable ?? []),
        ...(meta.loadedAddresses?.readonly ?? []),
      ];
      const moved = changesOfLanded(keys, meta);
      const plain = moved.map(({ token, decimals }) => [
        token,
        { decimals, scale: String(plainToken(decimals).scale) },
      ]);
      const changes = showChanges({ ...Object.fromEntries(plain), ...record.readBackWith }, moved);
      const costs = { ...record.costs };
      for (const [token, gain] of tally(
        changes.filter(({ owner }) => owner === record.wallet).map(({ token, amount }) => [asSpent(token), amount]),
      )) {
        if (gain < 0n) costs[token] = formatQuantity(max(-gain, toQuantity(costs[token] ?? "0")));
      }
      // Lamports are only ever moved, so what is missing is the fee. Surfpool's `meta.fee` lacks the priority fee.
      const fee = sum(meta.preBalances) - sum(meta.postBalances);
      return { ...record, changes, costs, fee: formatSol(fee), readBackWith: undefined };
    }
    // A node can know a transaction's status a little before it can serve the transaction.
    await pause(400, wait);
  }
}
