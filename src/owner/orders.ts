import { now } from "../core/clock.ts";
import type { OrderPage } from "../spend/orders/book.ts";
import type { Order, OrderEvent, OrderState } from "../spend/orders/order.ts";
import { timeOfRun } from "../spend/orders/schedule.ts";
import type { Standing } from "./standing.ts";

/** A running server notes its look four times as often. */
const SILENT_MS = 60_000;

export const ONLY_WHILE_RUNNING = "Orders run only while Purser does: in an open host, or as `purser run`.";

const iso = (time: number): string => new Date(time).toISOString();

/** Whether orders are waiting, and no server has looked at them lately. */
export const isUnattended = ({ active, lookedAt = 0 }: OrderPage): boolean =>
  active > 0 && now() - lookedAt > SILENT_MS;

/** What every result and page about orders says. */
export function wordWatching({ lookedAt, isPaused }: OrderPage): string {
  const looked = lookedAt ? `It last looked at them at ${iso(lookedAt)}.` : "It has not looked at them yet.";
  return `${ONLY_WHILE_RUNNING} ${looked}${isPaused ? " Signing is paused, so none runs." : ""}`;
}

/** When its next run falls due. A price order that runs once has no such time. */
export const nextRunAt = (order: Order): number | undefined =>
  order.state === "active" && (order.every || !order.trigger) ? timeOfRun(order, order.next) : undefined;

const STANDINGS: Record<OrderState, Standing> = {
  active: { label: "Active", tone: "good", meaning: "It is active." },
  finished: { label: "Finished", meaning: "It has no runs left." },
  cancelled: { label: "Cancelled", meaning: "It was cancelled." },
  expired: { label: "Expired", meaning: "Its time ran out." },
  stopped: { label: "Stopped", tone: "bad", meaning: "It was stopped when the journal was restored." },
};

export function orderStanding({ state, obstacle, call }: Order): Standing {
  if (state === "finished" && !call) return { label: "Reached", tone: "warn", meaning: "Its price was reached." };
  const isHeld = state === "active" && obstacle?.codes.some((code) => code !== "PRICE_MOVED");
  return isHeld ? { label: "Held up", tone: "warn", meaning: "Its next run cannot go ahead yet." } : STANDINGS[state];
}

export function wordTally({ call, times, tally: { made, failed, missed } }: Order): string | undefined {
  const parts = [`${made} of ${times} made`, failed > 0 && `${failed} failed`, missed > 0 && `${missed} missed`];
  return call && parts.filter(Boolean).join(", ");
}

export function wordEvent({ kind, run = 1, count = 1, priceUsd, detail = "" }: OrderEvent): string {
  const headlines: Record<OrderEvent["kind"], string> = {
    filled: `Run ${run} was made.`,
    failed: `Run ${run} failed.`,
    missed: count > 1 ? `Runs ${run} to ${run + count - 1} were missed.` : `Run ${run} was missed.`,
    held: `Run ${run} was held up.`,
    alert: `The price reached $${priceUsd}.`,
    expired: "It expired.",
    stopped: "It was stopped.",
    cancelled: "It was cancelled.",
  };
  return `${headlines[kind]} ${detail}`.trim();
}

const wordOpenRun = (operationId: string): string =>
  `Operation ${operationId} was already under way, and may still land.`;

/** What an order that is over has paid, as far as the journal knows. */
export function wordEnding(order: Order): string | undefined {
  const { state, open } = order;
  if (state === "active") return undefined;
  return [
    `This order is over: ${state}, with ${wordTally(order)}.`,
    open && wordOpenRun(open.operationId),
    state === "stopped" && "The journal was restored, and may have forgotten later runs: check get_activity.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function wordCancellation(order: Order): string {
  if (order.state !== "cancelled") return `There was nothing to cancel. ${orderStanding(order).meaning}`;
  return `Cancelled. ${order.open ? wordOpenRun(order.open.operationId) : "It makes no more runs."}`;
}

/** An order as `list_orders` and `purser orders list --json` give it. */
export function orderRow(order: Order): {
  orderId: string;
  kind: "payment" | "swap" | "alert";
  status: OrderState;
  summary: string;
  nextRunAt?: string;
  heldUpBy?: string;
  caller?: string;
} & Order["tally"] {
  const { id, call, state, summary, tally, obstacle, caller } = order;
  const next = nextRunAt(order);
  return {
    orderId: id,
    kind: call ? (call.tool === "swap" ? "swap" : "payment") : "alert",
    status: state,
    summary,
    ...tally,
    nextRunAt: next === undefined ? undefined : iso(next),
    heldUpBy: obstacle?.cause,
    caller,
  };
}

export const eventRow = (
  orderId: string,
  event: OrderEvent,
): Omit<OrderEvent, "time"> & { orderId: string; time: string } => ({
  orderId,
  ...event,
  time: iso(event.time),
});
