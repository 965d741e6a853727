import type { Signature } from "@solana/keys";
import { rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isCosigned, isHandedOver, isUntraceable, type PendingTransaction } from "../journal/records.ts";
import { findCosigned } from "./cosigned.ts";
import { getNonce } from "./lifetime.ts";
import { lookUp } from "./verdicts.ts";

/** Of 1,000 signatures each. */
const MOST_PAGES = 20;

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

/** What may have landed unseen still counts against the limits. */
function expired(record: PendingTransaction): PendingTransaction {
  const costs = isUntraceable(record) ? record.costs : {};
  return { ...record, state: "expired", fee: "0", changes: [], costs, readBackWith: undefined };
}

const firstSlotOf = (request: { send(): Promise<bigint> }): Promise<number> =>
  request.send().then(Number, () => Number.POSITIVE_INFINITY);

/** A wallet's signatures back to a slot, or undefined if there are too many to list. */
async function signaturesSince(node: Chain, wallet: string, firstSlot: number): Promise<Set<string> | undefined> {
  const signatures = new Set<string>();
  let before: Signature | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const page = await node.rpc.getSignaturesForAddress(rpcAddress(wallet), { before }).send();
    for (const { signature } of page) signatures.add(signature);
    const oldest = page.at(-1);
    if (!oldest || oldest.slot < firstSlot) return signatures;
    before = oldest.signature;
  }
  return undefined;
}

/** Past its own ledger, a node reports a failed look-up as "no status". A wallet's list reports it as an error. */
async function absentFromArchive(node: Chain, unseen: PendingTransaction[]): Promise<PendingTransaction[]> {
  if (unseen.length === 0) return [];
  const archiveStart = await firstSlotOf(node.rpc.getFirstAvailableBlock());
  const covered = unseen.filter(({ lifetime }) => archiveStart <= lifetime.firstSlot);
  const absent: PendingTransaction[] = [];
  for (const wallet of new Set(covered.map((record) => record.wallet))) {
    const own = covered.filter((record) => record.wallet === wallet);
    const firstSlot = Math.min(...own.map(({ lifetime }) => lifetime.firstSlot));
    const listed = await signaturesSince(node, wallet, firstSlot).catch(() => undefined);
    if (listed) absent.push(...own.filter(({ signature }) => !listed.has(signature)));
  }
  return absent;
}

/**
 * Settles the transactions that can no longer land, by asking one node. One is expired only if the finalized
 * chain has passed its blockhash or nonce, and afterwards the node, at least that far along and with history from
 * before the transaction was made, has no trace of it. Anything less leaves it pending.
 */
export async function settleOverdue(node: Chain, pending: PendingTransaction[]): Promise<PendingTransaction[]> {
  const { overdue, since } = await findOverdue(node, pending);
  const sent = overdue.filter((record) => !isHandedOver(record));
  const { landed, absent } = await findSent(node, sent, since);
  // That one signature of another's is absent says nothing of the others that it could have made.
  const cosigned = [...absent.filter(isCosigned), ...overdue.filter(isHandedOver)];
  return [
    ...landed,
    ...absent.filter((record) => !isCosigned(record)).map(expired),
    ...(await settleCosigned(node, cosigned, since).catch(() => [])),
  ];
}

async function settleCosigned(
  node: Chain,
  overdue: PendingTransaction[],
  since: number,
): Promise<PendingTransaction[]> {
  if (overdue.length === 0) return [];
  const { landed, absent } = await findCosigned(node, overdue, since);
  const starts = await Promise.all([node.rpc.minimumLedgerSlot(), node.rpc.getFirstAvailableBlock()].map(firstSlotOf));
  return [...landed, ...absent.filter(({ lifetime }) => Math.min(...starts) <= lifetime.firstSlot).map(expired)];
}

/** Looks for each under the signature that it was sent with. */
async function findSent(
  node: Chain,
  overdue: PendingTransaction[],
  since: number,
): Promise<Record<"landed" | "absent", PendingTransaction[]>> {
  const { landed, unseen, slot } = await lookUp(node, overdue, true);
  if (unseen.length === 0 || !(slot >= since)) return { landed, absent: [] };
  const ledgerStart = await firstSlotOf(node.rpc.minimumLedgerSlot());
  const isInLedger = ({ lifetime }: PendingTransaction): boolean => ledgerStart <= lifetime.firstSlot;
  const absent = [
    ...unseen.filter(isInLedger),
    ...(await absentFromArchive(
      node,
      unseen.filter((record) => !isInLedger(record)),
    )),
  ];
  return { landed, absent };
}
