import type { Query } from "./database.ts";
import { noteDecision } from "./declines.ts";
import { findPayments } from "./payments.ts";
import { hasActed, isOpenRequest, type Operation, scopeKey } from "./records.ts";
import { readOperation, records, saveOperation } from "./rows.ts";
import { searchOperations } from "./search.ts";
import { clearShortfallsShown } from "./shortfalls.ts";
import { type Attempt, paymentKey } from "./unheard.ts";

export type RequestState = "awaiting" | "approved";

/** The requests in one state that have not lapsed, newest first. */
export function openRequests(query: Query, state: RequestState): Promise<Operation[]> {
  const status = state === "awaiting" ? "needs_approval" : state;
  return searchOperations(query, { status, limit: Number.MAX_SAFE_INTEGER });
}

/** Other operations that have the arguments of an attempt, or any of its payments. */
export interface Equals {
  /** Earlier requests that the owner has not decided. */
  waiting: string[];
  /** Earlier requests that a server is about to carry out. */
  approved: string[];
  /** If the attempt is an open request: those that have been made since it was first asked for. */
  done: string[];
}

async function findDoneSince(query: Query, attempt: Attempt, since: number, wanted: Set<string>): Promise<string[]> {
  const payments = attempt.payments.flat();
  // A swap, a stake or a burn has no recipient to search by.
  const to = payments.every((one) => one.to) ? [...new Set(payments.flatMap((one) => one.to ?? []))] : undefined;
  const paid = (await findPayments(query, attempt, { to, since })).filter((one) => wanted.has(paymentKey(one)));
  const sql = "SELECT record FROM operations WHERE scope = ? AND fingerprint = ? AND recency >= ?";
  const same = await records<Operation>(query, sql, scopeKey(attempt), attempt.fingerprint, since);
  const ids = [...paid.map(({ operationId }) => operationId), ...same.filter(hasActed).map(({ id }) => id)];
  return [...new Set(ids)].filter((id) => id !== attempt.id).sort();
}

export async function findEquals(query: Query, attempt: Attempt): Promise<Equals> {
  const [waiting, approved] = [await openRequests(query, "awaiting"), await openRequests(query, "approved")];
  if (waiting.length + approved.length === 0) return { waiting: [], approved: [], done: [] };
  const own = [...waiting, ...approved].find(({ id }) => id === attempt.id);
  const wanted = new Set(attempt.payments.flat().map(paymentKey));
  const isEarlier = ({ createdAt, id }: Operation): boolean =>
    !own || createdAt < own.createdAt || (createdAt === own.createdAt && id < own.id);
  const isEqual = ({ fingerprint, approval }: Operation): boolean =>
    fingerprint === attempt.fingerprint ||
    !!approval?.facts?.payments.flat().some((one) => wanted.has(paymentKey(one)));
  const equalsIn = (requests: Operation[]): string[] =>
    requests
      .filter((other) => scopeKey(other) === scopeKey(attempt) && isEarlier(other) && isEqual(other))
      .map(({ id }) => id)
      .sort();
  const done = own ? await findDoneSince(query, attempt, own.createdAt, wanted) : [];
  return { waiting: equalsIn(waiting), approved: equalsIn(approved), done };
}

/** Changes one request. Gives undefined if it has been replaced, has lapsed or is not in one of the states `from`. */
export async function amendRequest(
  query: Query,
  { id, approvalId, from }: { id: string; approvalId: string; from: RequestState[] },
  amend: (operation: Operation) => Operation,
): Promise<Operation | undefined> {
  const operation = await readOperation(query, id);
  if (operation?.approval?.id !== approvalId || !isOpenRequest(operation)) return undefined;
  if (!from.some((state) => state === operation.state)) return undefined;
  const amended = await saveOperation(query, amend(operation));
  if (amended.state !== operation.state) {
    await noteDecision(query, amended);
    await clearShortfallsShown(query, amended);
  }
  return amended;
}
