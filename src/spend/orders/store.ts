import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import { redactValues } from "../../core/secrets.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import type { Query } from "../journal/database.ts";
import { type Scope, scopeKey } from "../journal/records.ts";
import { records } from "../journal/rows.ts";
import type { Order, OrderEvent } from "./order.ts";
import { endOfRun, timeOfRun } from "./schedule.ts";

export const MOST_ACTIVE = 5000;

/** An event as it happens. The store adds the time. */
export type NewEvent = Omit<OrderEvent, "time">;

export async function readOrders(query: Query, clause: string, ...values: SqlValue[]): Promise<Order[]> {
  const orders = await records<Order>(query, `SELECT record FROM orders WHERE ${clause}`, ...values);
  if (orders.every(({ version }) => version === 1)) return orders;
  throw new PurserError("UNSUPPORTED", "A newer release stored the orders.", "Upgrade Purser on this machine.");
}

export const readOrder = async (query: Query, id: string): Promise<Order | undefined> =>
  (await readOrders(query, "id = ?", id))[0];

/** When a server must next look at it, whatever prices do. Null once nothing is left to do. */
function dueAt(order: Order): number | null {
  if (order.open) return 0;
  if (order.state !== "active") return null;
  return order.trigger ? endOfRun(order, order.next) : timeOfRun(order, order.next);
}

/** Stores an order with what has just happened to it. */
export async function saveOrder(query: Query, changed: Order, ...events: NewEvent[]): Promise<Order> {
  const order = { ...changed, events: changed.events + events.length };
  const { id, state, trigger, summary, obstacle } = order;
  await query(
    `INSERT INTO orders (id, scope, state, created_at, due_at, watched, record) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE
     SET state = excluded.state, due_at = excluded.due_at, watched = excluded.watched, record = excluded.record`,
    id,
    scopeKey(order),
    state,
    order.createdAt,
    dueAt(order),
    (state === "active" && trigger?.token) || null,
    JSON.stringify({
      ...order,
      ...redactValues({ summary }),
      obstacle: obstacle && { ...obstacle, ...redactValues({ cause: obstacle.cause }) },
    }),
  );
  for (const [index, event] of events.entries()) {
    const record: OrderEvent = { ...event, ...redactValues({ detail: event.detail }), time: now() };
    const sql = "INSERT INTO order_events (order_id, position, announce_at, record) VALUES (?, ?, ?, ?)";
    await query(sql, id, changed.events + index, record.time, JSON.stringify(record));
  }
  return order;
}

export async function assertRoomForOrder(query: Query, scope: Scope): Promise<void> {
  const sql = "SELECT count(*) AS count FROM orders WHERE state = 'active' AND scope = ?";
  const [row] = await query<{ count: number }>(sql, scopeKey(scope));
  if ((row?.count ?? 0) >= MOST_ACTIVE)
    throw new PurserError("INVALID_INPUT", `A wallet can have ${MOST_ACTIVE} active orders.`, "Cancel some first.");
}

/** Stores what admission has decided: an order that is placed, or one whose run is reserved. */
export async function admitOrder(query: Query, order: Order): Promise<void> {
  if (!order.open) await assertRoomForOrder(query, order);
  await saveOrder(query, order);
}

/** An active order that an equal call placed. */
export async function findEqualOrder(query: Query, scope: Scope, fingerprint: string): Promise<string | undefined> {
  const sql = `SELECT o.id FROM operations p JOIN orders o ON o.id = p.id
    WHERE p.scope = ? AND p.fingerprint = ? AND o.state = 'active' LIMIT 1`;
  return (await query<{ id: string }>(sql, scopeKey(scope), fingerprint))[0]?.id;
}

/** Newest first. */
export function readEvents(query: Query, id: string, limit: number): Promise<OrderEvent[]> {
  return records(query, "SELECT record FROM order_events WHERE order_id = ? ORDER BY position DESC LIMIT ?", id, limit);
}
