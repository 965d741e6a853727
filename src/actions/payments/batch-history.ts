import type { Planning, Sibling } from "../../spend/plan.ts";

// Which earlier lists still matter to a call, and how.

const HOUR_MS = 60 * 60 * 1000;
/** How long a list is remembered. A finished one is forgotten in time for a weekly payroll. */
const REMEMBERED_MS = { finished: 6 * 24 * HOUR_MS, unfinished: 30 * 24 * HOUR_MS };
/** After this, a new key is taken for the next day's payout rather than a second try. */
const NEXT_ROUND_MS = 12 * HOUR_MS;

type Begun = Pick<Sibling, "operationId" | "createdAt" | "isEqual" | "details">;

/** The finished list that has dealt with what this one left: by carrying on from it, or by paying it all again. */
function takerOf({ operationId, createdAt, isEqual, details }: Begun, lists: Sibling[]): Sibling | undefined {
  const carriesOn = (since: unknown): boolean =>
    since !== undefined && (since === operationId || since === details.skipPaidSince);
  return lists.find(
    (later) =>
      later.state === "finished" &&
      later.updatedAt >= createdAt &&
      (carriesOn(later.details.skipPaidSince) || (isEqual && later.isEqual)),
  );
}

/** The lists that a call is held against. An unfinished one ends with its taker, and till then its equal never forgets it. */
export function remembered(lists: Sibling[], { createdAt }: Planning): Sibling[] {
  return lists
    .map((list): Sibling => {
      const taker = list.state === "unfinished" && takerOf(list, lists);
      return taker ? { ...list, state: "finished", updatedAt: taker.updatedAt } : list;
    })
    .filter(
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
  const { operationId, createdAt } = planning;
  const own = { operationId, createdAt, isEqual: true, details: { skipPaidSince } };
  return createdAt < Date.now() - REMEMBERED_MS.finished || takerOf(own, lists) !== undefined;
}
