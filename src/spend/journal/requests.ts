import type { Query } from "./database.ts";
import { noteDecision } from "./declines.ts";
import { isOpenRequest, type Operation, scopeKey } from "./records.ts";
import { readOperation, saveOperation } from "./rows.ts";
import { searchOperations } from "./search.ts";
import { clearShortfallsShown } from "./shortfalls.ts";
import { type Attempt, paymentKey } from "./unheard.ts";

export type RequestState = "awaiting" | "approved";

/** The requests in one state that have not lapsed, newest first. */
export function openRequests(query: Query, state: RequestState): Promise<Operation[]> {
  const status = state === "awaiting" ? "needs_approval" : state;
  return searchOperations(query, { status, limit: Number.MAX_SAFE_INTEGER });
}

/** The open requests from before the attempt that have its arguments or any of its payments. */
export async function findEqualRequests(query: Query, attempt: Attempt): Promise<string[]> {
  const open = [...(await openRequests(query, "awaiting")), ...(await openRequests(query, "approved"))];
  const own = open.find(({ id }) => id === attempt.id);
  const isEarlier = ({ createdAt, id }: Operation): boolean =>
    !own || createdAt < own.createdAt || (createdAt === own.createdAt && id < own.id);
  const earlier = open.filter((other) => scopeKey(other) === scopeKey(attempt) && isEarlier(other));
  if (earlier.length === 0) return [];
  const wanted = new Set(attempt.payments.flat().map(paymentKey));
  const isEqual = ({ fingerprint, approval }: Operation): boolean =>
    fingerprint === attempt.fingerprint ||
    !!approval?.facts?.payments.flat().some((one) => wanted.has(paymentKey(one)));
  return earlier
    .filter(isEqual)
    .map(({ id }) => id)
    .sort();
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
