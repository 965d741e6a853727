import type { Order } from "../orders/order.ts";
import { readOrder } from "../orders/store.ts";
import { type Spent, spentToday } from "./budget.ts";
import type { Query } from "./database.ts";
import { findDeclined } from "./declines.ts";
import { scopeKey } from "./records.ts";
import { type Equals, findEquals } from "./requests.ts";
import { type Shortfall, unseenShortfalls } from "./shortfalls.ts";
import { findUnanswered } from "./unanswered.ts";
import { type Attempt, findTwins } from "./unheard.ts";

/** What earlier operations mean for an attempt. */
export interface History extends Spent {
  /** The operations that it would repeat, whose calls ended without an outcome. */
  unheard: string[];
  /** An equal payment whose outcome was heard, and whose seller's reply was not. */
  unanswered?: string;
  equals: Equals;
  /** Its payees that the owner has lately declined to pay. */
  declined: string[];
  /** Trades that landed worse than simulated, which the owner has not seen. */
  shortfalls: Shortfall[];
  /** The standing order of which it is a run. */
  order?: Order;
}

export async function historyOf(query: Query, attempt: Attempt): Promise<History> {
  const ended = await findTwins(query, attempt, ({ heartbeat }) => heartbeat === null);
  return {
    ...(await spentToday(query, attempt)),
    unheard: ended.map(({ id }) => id).sort(),
    unanswered: attempt.handsOver && (await findUnanswered(query, attempt)),
    equals: await findEquals(query, attempt),
    declined: await findDeclined(query, attempt, attempt.payees),
    shortfalls: await unseenShortfalls(query, scopeKey(attempt)),
    order: attempt.run && (await readOrder(query, attempt.run.orderId)),
  };
}
