import { now } from "../../core/clock.ts";
import { notify } from "../../core/notify.ts";
import type { Query } from "../journal/database.ts";
import type { Journal } from "../journal/journal.ts";
import type { Order, OrderEvent } from "./order.ts";
import { readOrder } from "./store.ts";

/** How long an event is one server's to post, and so the pause before a failed post is tried again. */
const CLAIM_MS = 60_000;
const OLDEST_MS = 24 * 60 * 60 * 1000;

interface Row {
  id: string;
  position: number;
  record: string;
}

const HEADLINES: Record<OrderEvent["kind"], string> = {
  filled: "has made a run",
  failed: "made a run that failed",
  missed: "has missed a run",
  held: "has a run that cannot go ahead",
  alert: "has reached its price",
  expired: "has expired",
  stopped: "was stopped",
  cancelled: "was cancelled",
};

async function nextEvent(query: Query): Promise<Row | undefined> {
  const sql = `SELECT order_id AS id, position, record FROM order_events WHERE announce_at <= ?
    ORDER BY announce_at, position LIMIT 1`;
  return (await query<Row>(sql, now()))[0];
}

const postpone = (query: Query, { id, position }: Row, until: number | null): Promise<unknown> =>
  query("UPDATE order_events SET announce_at = ? WHERE order_id = ? AND position = ?", until, id, position);

function post(url: URL, order: Order, { kind, time, ...event }: OrderEvent, position: number): Promise<boolean> {
  const { id, network, wallet, tool, caller, summary } = order;
  const price = event.priceUsd ? `, at $${event.priceUsd}` : "";
  return notify(url, {
    event: `order.${kind}`,
    text: `Purser: ${order.call ? "order" : "alert"} ${id} on ${network} ${HEADLINES[kind]}${price}. See the console, or run: purser orders list ${id}`,
    eventId: `${id}-${position}`,
    orderId: id,
    ...{ network, wallet, tool, caller, summary, ...event },
    time: new Date(time).toISOString(),
  });
}

/** Posts what has happened to orders, oldest first, until the webhook fails. */
export async function announceEvents(journal: Journal, url: URL, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await journal.read(nextEvent))) {
    const claimed = await journal.write(async (query) => {
      const row = await nextEvent(query);
      if (row) await postpone(query, row, now() + CLAIM_MS);
      return row && { row, order: await readOrder(query, row.id) };
    });
    if (!claimed) return;
    const { row, order } = claimed;
    const event: OrderEvent = JSON.parse(row.record);
    if (order && now() - event.time < OLDEST_MS && !(await post(url, order, event, row.position))) return;
    await journal.write((query) => postpone(query, row, null));
  }
}
