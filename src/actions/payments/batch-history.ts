import type { Planning, Sibling } from "../../spend/plan.ts";

// Which earlier lists still matter to a call, and how.

const HOUR_MS = 60 * 60 * 1000;
/** How long a list is remembered. A finished one is forgotten in time for a weekly payroll. */
const REMEMBERED_MS = { finished: 6 * 24 * HOUR_MS, unfinished: 30 * 24 * HOUR_MS };
/** After this, a new key is taken for the next day's payout rather than a second try. */
const NEXT_ROUND_MS = 12 * HOUR_MS;

/** An unfinished list, with the number of rows that it paid. */
type Begun = Pick<Sibling, "operationId" | "createdAt" | "fingerprint" | "details"> & { paid: number };

/**
 * The finished list that has dealt with what this one left: by paying it all again, or by carrying on from it.
 * Only an edition of the whole list carries on, and that skips at least the rows that were paid.
 */
function takerOf({ operationId, createdAt, fingerprint, details, paid }: Begun, lists: Sibling[]): Sibling | undefined {
  const carriesOn = ({ skipPaidSince: since, skipped }: Sibling["details"]): boolean =>
    since !== undefined && (since === operationId || since === details.skipPaidSince) && Number(skipped) >= paid;
  return lists.find(
    (later) =>
      later.state === "finished" &&
      later.updatedAt >= createdAt &&
      (carriesOn(later.details) || later.fingerprint === fingerprint),
  );
}

/** The lists that a call is held against. An unfinished one ends with its taker, and till then its equal never forgets it. */
export async function remembered(lists: Sibling[], { createdAt }: Planning): Promise<Sibling[]> {
  const settled = lists.map(async (list): Promise<Sibling> => {
    const taker = list.state === "unfinished" && takerOf({ ...list, paid: (await list.items()).length }, lists);
    return taker ? { ...list, state: "finished", updatedAt: taker.updatedAt } : list;
  });
  return (await Promise.all(settled)).filter(
    ({ state, isEqual, updatedAt }) =>
      state === "active" || (state === "unfinished" && isEqual) || updatedAt > createdAt - REMEMBERED_MS[state],
  );
}

/** Whether a new key shows that the caller means to pay this list's rows again. */
export function isDeliberate(list: Sibling, { isKeyed, createdAt }: Planning): boolean {
  const { state, isEqual, updatedAt, unclearAt = 0 } = list;
  const isLastRound = (time: number): boolean => time < createdAt - NEXT_ROUND_MS;
  const hadEnded = state === "finished" && updatedAt <= createdAt;
  return isKeyed && hadEnded && (isEqual || isLastRound(updatedAt)) && isLastRound(unclearAt);
}

/** Whether the unfinished operation that a call would carry on may belong to an earlier round of payouts. */
export function isBygone(lists: Sibling[], skipPaidSince: string | undefined, planning: Planning): boolean {
  const { operationId, createdAt, fingerprint, done } = planning;
  const own = { operationId, createdAt, fingerprint, details: { skipPaidSince }, paid: done.size };
  return createdAt < Date.now() - REMEMBERED_MS.finished || takerOf(own, lists) !== undefined;
}
