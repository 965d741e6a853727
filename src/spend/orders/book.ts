import { PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Query } from "../journal/database.ts";
import { getRecord, putRecord, SWITCHES } from "../journal/owner-records.ts";
import { readPause } from "../journal/pause.ts";
import { type Scope, scopeKey } from "../journal/records.ts";
import type { Order, OrderEvent } from "./order.ts";
import { readEvents, readOrder, readOrders } from "./store.ts";

/** An order as it is shown. */
export interface Listed {
  order: Order;
  /** Newest first. */
  events: OrderEvent[];
}

export interface OrderPage {
  /** The active ones first, and then the newest. */
  listed: Listed[];
  active: number;
  total: number;
  /** When a server last looked at them. Of several wallets, the one that has waited longest. */
  lookedAt?: number;
  isPaused: boolean;
}

export interface OrderSearch {
  /** Every wallet's, if left out. */
  scope?: Scope;
  id?: string;
  limit: number;
  offset?: number;
  /** How many of each order's events. */
  events: number;
}

const lookKey = (scope: string): string => `orders looked at ${scope}`;

export const noteLook = (query: Query, scope: Scope, time: number): Promise<void> =>
  putRecord(query, { collection: SWITCHES, key: lookKey(scopeKey(scope)), value: time });

export const readLook = (query: Query, scope: Scope): Promise<number | undefined> =>
  getRecord(query, SWITCHES, lookKey(scopeKey(scope)));

export async function findOrder(query: Query, id: string, scope?: Scope): Promise<Order> {
  const order = await readOrder(query, id.trim().toLowerCase());
  if (order && (!scope || scopeKey(scope) === scopeKey(order))) return order;
  const remedy = "Take the id from list_orders or purser orders list.";
  throw new PurserError("NOT_FOUND", `There is no order "${cleanText(id, 20)}" here.`, remedy);
}

export async function listOrders(query: Query, search: OrderSearch): Promise<OrderPage> {
  const { scope, id, limit, offset = 0 } = search;
  const [within, ...values] = scope ? ["scope = ?", scopeKey(scope)] : ["1 = 1"];
  const page = `${within} ORDER BY state <> 'active', created_at DESC, id LIMIT ? OFFSET ?`;
  const orders =
    id === undefined ? await readOrders(query, page, ...values, limit, offset) : [await findOrder(query, id, scope)];
  const listed: Listed[] = [];
  for (const order of orders) listed.push({ order, events: await readEvents(query, order.id, search.events) });

  const groups = await query<{ scope: string; state: string; count: number }>(
    `SELECT scope, state, count(*) AS count FROM orders WHERE ${within} GROUP BY scope, state`,
    ...values,
  );
  const active = groups.filter(({ state }) => state === "active");
  const looks: number[] = [];
  for (const group of active.length > 0 ? active : groups)
    looks.push((await getRecord<number>(query, SWITCHES, lookKey(group.scope))) ?? 0);
  const count = (some: typeof groups): number => some.reduce((total, group) => total + group.count, 0);
  return {
    listed,
    active: count(active),
    total: count(groups),
    lookedAt: looks.length > 0 ? Math.min(...looks) || undefined : undefined,
    isPaused: !!(await readPause(query)),
  };
}
