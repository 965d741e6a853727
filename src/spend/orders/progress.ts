import { now } from "../../core/clock.ts";
import type { PurserError } from "../../core/errors.ts";
import { asSpent } from "../../core/known-tokens.ts";
import type { Query } from "../journal/database.ts";
import { chainSignature, type TransactionRecord } from "../journal/records.ts";
import { readOperation, readTransactions } from "../journal/rows.ts";
import { markHeard } from "../journal/unheard.ts";
import { isNewObstacle, isNextRun, type Order, type OrderState, type RunId, triesOf } from "./order.ts";
import { firstOpenRun } from "./schedule.ts";
import { type NewEvent, readOrder, readOrders, saveOrder } from "./store.ts";
import { wordAmount } from "./trigger.ts";

// Every change of an order. Each reads it afresh under the journal's write lock, so any process may try any of them.

type Obstacle = Pick<PurserError, "code" | "message">;

const NOT_LANDED: Obstacle = {
  code: "UPSTREAM_UNAVAILABLE",
  message: "Its transaction was sent, but did not land before it expired.",
};

const RESTORED =
  "The journal was restored, and may have forgotten later runs or a cancellation. Check what was paid, and place the order again for the rest.";

/**
 * Once an order has ended early, an equal call places a new one. But from a caller who has never heard of the order,
 * that call is a retry, and would pay again the runs that were made.
 */
async function end(query: Query, order: Order, state: OrderState, ...events: NewEvent[]): Promise<Order> {
  const placing = await readOperation(query, order.id);
  if (placing && !placing.unheard) await markHeard(query, placing, 0);
  return saveOrder(query, { ...order, state, obstacle: undefined }, ...events);
}

/** Keeps why the next run was not made, and reports it if it is news. */
function hold(query: Query, order: Order, { code, message }: Obstacle): Promise<Order> {
  const codes = [...new Set([...(order.obstacle?.codes ?? []), code])];
  const isNew = isNewObstacle(order, { orderId: order.id, number: order.next }, code);
  const events = isNew ? [{ kind: "held", run: order.next, detail: message } as const] : [];
  return saveOrder(query, { ...order, obstacle: { cause: message, codes } }, ...events);
}

function movedOn(order: Order, how: keyof Order["tally"], runs = 1): Order {
  const next = order.next + runs;
  return {
    ...order,
    next,
    state: order.state === "active" && next > order.times ? "finished" : order.state,
    open: undefined,
    failures: 0,
    obstacle: undefined,
    tally: { ...order.tally, [how]: order.tally[how] + runs },
  };
}

/** What a swap brought in. A payment's amount is its order's. */
function wordProceeds({ call, network, wallet }: Order, record: TransactionRecord | undefined): string | undefined {
  const token = call?.tool === "swap" && asSpent(call.input.to);
  const gain = record?.changes.find((change) => change.owner === wallet && asSpent(change.token) === token);
  return (
    gain && `The wallet gained ${record?.readBackWith ? "about " : ""}${wordAmount(network, gain.amount, gain.token)}.`
  );
}

/** Notes how the open run ended, if it has. One that can never land is left to be tried again. */
async function closeRun(query: Query, order: Order, { operationId, rent }: NonNullable<Order["open"]>): Promise<Order> {
  const operation = await readOperation(query, operationId);
  if (operation?.state === "active") return order;
  const [record] = await readTransactions(query, operationId);
  const about = { run: order.next, operationId, signature: record && chainSignature(record) };
  if (operation?.state === "confirmed")
    return saveOrder(query, movedOn(order, "made"), { kind: "filled", ...about, detail: wordProceeds(order, record) });

  const mandate = order.mandate && { ...order.mandate, rent: String(BigInt(order.mandate.rent) + BigInt(rent)) };
  const again = { ...order, mandate, open: undefined };
  if (operation?.state === "expired" && order.state === "active") return hold(query, again, NOT_LANDED);
  if (operation?.state !== "failed") return saveOrder(query, again);
  const failures = order.failures + 1;
  const detail = `It landed with an error, and the fee was paid: ${record?.error}.`;
  const after = failures < triesOf(order) ? { ...again, failures } : movedOn(again, "failed");
  return saveOrder(query, after, { kind: "failed", ...about, detail });
}

/** Passes over the runs whose time is up, and reports them. */
async function skipLapsed(query: Query, order: Order): Promise<Order> {
  const count = firstOpenRun(order, order.next, now()) - order.next;
  if (count === 0) return order;
  const cause = order.obstacle?.cause;
  if (order.trigger && !order.every) return end(query, order, "expired", { kind: "expired", detail: cause });
  const detail =
    cause ??
    (order.trigger
      ? "Purser did not see the price reached in time."
      : "Purser was stopped, paused or behind until the time had passed.");
  const [after, missed] = [
    movedOn(order, "missed", count),
    { kind: "missed", run: order.next, count, detail } as const,
  ];
  return after.state === "active" ? saveOrder(query, after, missed) : end(query, after, "expired", missed);
}

/** Brings an order up to date with its open run and with the time. */
export async function catchUp(query: Query, id: string): Promise<Order | undefined> {
  const stored = await readOrder(query, id);
  const order = stored?.open ? await closeRun(query, stored, stored.open) : stored;
  return order?.state === "active" && !order.open ? skipLapsed(query, order) : order;
}

/** Keeps why a try sent nothing. */
export async function noteHeld(query: Query, run: RunId, obstacle: Obstacle): Promise<void> {
  const order = await readOrder(query, run.orderId);
  if (isNextRun(order, run) && order.obstacle?.cause !== obstacle.message) await hold(query, order, obstacle);
}

export async function fireAlert(query: Query, id: string, priceUsd: string): Promise<void> {
  const order = await readOrder(query, id);
  if (order?.state === "active") await saveOrder(query, movedOn(order, "made"), { kind: "alert", priceUsd });
}

/** A run that is already reserved may still land. `by` says who cancels, and where. */
export async function cancelOrder(query: Query, order: Order, by: string): Promise<Order> {
  return order.state === "active" ? end(query, order, "cancelled", { kind: "cancelled", detail: `By ${by}.` }) : order;
}

/** For a journal that has gone back in time: its orders would make again the runs that it has forgotten. */
export async function stopSpendingOrders(query: Query): Promise<void> {
  for (const order of await readOrders(query, "state = 'active'"))
    if (order.call) await end(query, order, "stopped", { kind: "stopped", detail: RESTORED });
}
