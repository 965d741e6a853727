import { now } from "../../core/clock.ts";
import { asSpent } from "../../core/known-tokens.ts";
import type { ListSearch, PastPayment, PaymentSearch } from "../../core/payments.ts";

// Which earlier operations still matter to a list, and how.

const HOUR_MS = 60 * 60 * 1000;
/** How long a payment is remembered. A finished list is forgotten in time for a weekly payroll. */
const REMEMBERED_MS = { finished: 6 * 24 * HOUR_MS, unfinished: 30 * 24 * HOUR_MS };
/** After this, a new key is taken for the next day's payout rather than a second try. */
const NEXT_ROUND_MS = 12 * HOUR_MS;

/** An earlier list, or another tool's operation taken as one. */
export interface EarlierList {
  operationId: string;
  state: "active" | "unfinished" | "finished";
  createdAt: number;
  updatedAt: number;
  /** Absent for another tool's operation. */
  fingerprint?: string;
  isEqual?: boolean;
  /** When a retry of it was last suspected. */
  unclearAt?: number;
  details?: Record<string, unknown>;
}

/** What a payout needs of the journal. A plan's context supplies it. */
export interface Ledger {
  operationId: string;
  fingerprint: string;
  done: ReadonlySet<string>;
  createdAt: number;
  isKeyed: boolean;
  unfinishedSince?: number;
  relatedLists(search: ListSearch): Promise<EarlierList[]>;
  payments(search: PaymentSearch): Promise<PastPayment[]>;
}

/** How far back a list can matter: the recent ones, and all since an unfinished equal or `start`. */
export function horizonOf({ createdAt, unfinishedSince = createdAt }: Ledger, start = createdAt): number {
  return Math.min(createdAt - REMEMBERED_MS.unfinished, unfinishedSince, start);
}

/** Where a search for the payments of these lists, and of other tools, must begin. */
export function searchFor(lists: EarlierList[], token: string, ledger: Ledger, start?: number): PaymentSearch {
  const earliest = Math.min(ledger.createdAt - REMEMBERED_MS.finished, start ?? Number.POSITIVE_INFINITY);
  return { token: asSpent(token), since: lists.reduce((time, { createdAt }) => Math.min(time, createdAt), earliest) };
}

/** Each operation behind these payments that is none of the lists, as a list of its own. */
export function asLists(payments: PastPayment[], lists: EarlierList[], ledger: Ledger): EarlierList[] {
  const known = new Set([ledger, ...lists].map(({ operationId }) => operationId));
  const others = new Map<string, EarlierList>();
  for (const { operationId, time, status } of payments.filter(({ operationId }) => !known.has(operationId))) {
    const state = status === "confirmed" ? (others.get(operationId)?.state ?? "finished") : "active";
    others.set(operationId, { operationId, state, createdAt: time, updatedAt: time });
  }
  return [...others.values()];
}

type Begun = Pick<EarlierList, "operationId" | "createdAt" | "fingerprint" | "details">;

/**
 * The finished list that has dealt with what this one left: by paying it all again, or by carrying on from it.
 * Only an edition of the whole list carries on, and that skips at least the rows that were paid.
 */
async function successorOf(begun: Begun, lists: EarlierList[], ledger: Ledger): Promise<EarlierList | undefined> {
  const { operationId, createdAt, fingerprint, details } = begun;
  for (const later of lists.filter(({ state, updatedAt }) => state === "finished" && updatedAt >= createdAt)) {
    if (later.fingerprint === fingerprint) return later;
    const { skipPaidSince: since, skipped } = later.details ?? {};
    const carriesOn = since !== undefined && (since === operationId || since === details?.skipPaidSince);
    if (carriesOn && Number(skipped) >= (await ledger.payments({ operationId })).length) return later;
  }
  return undefined;
}

/** The lists that a call is held against. An unfinished one ends with its successor; till then its equal never forgets it. */
export async function remembered(lists: EarlierList[], ledger: Ledger): Promise<EarlierList[]> {
  const settled = lists.map(async (list): Promise<EarlierList> => {
    const successor = list.state === "unfinished" && (await successorOf(list, lists, ledger));
    return successor ? { ...list, state: "finished", updatedAt: successor.updatedAt } : list;
  });
  return (await Promise.all(settled)).filter(
    ({ state, isEqual, updatedAt }) =>
      state === "active" || (state === "unfinished" && isEqual) || updatedAt > ledger.createdAt - REMEMBERED_MS[state],
  );
}

/** Whether a new key shows that the caller means to pay this list's rows again. */
export function isDeliberate(list: EarlierList, { isKeyed, createdAt }: Ledger): boolean {
  const { state, isEqual, updatedAt, unclearAt = 0 } = list;
  const isLastRound = (time: number): boolean => time < createdAt - NEXT_ROUND_MS;
  const hadEnded = state === "finished" && updatedAt <= createdAt;
  return isKeyed && hadEnded && (isEqual || isLastRound(updatedAt)) && isLastRound(unclearAt);
}

/** Whether the unfinished operation that a call would carry on may belong to an earlier round of payouts. */
export async function isBygone(
  lists: EarlierList[],
  skipPaidSince: string | undefined,
  ledger: Ledger,
): Promise<boolean> {
  if (ledger.createdAt < now() - REMEMBERED_MS.finished) return true;
  return (await successorOf({ ...ledger, details: { skipPaidSince } }, lists, ledger)) !== undefined;
}
