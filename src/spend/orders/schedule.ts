import type { Interval } from "../../core/interval.ts";
import type { Order } from "./order.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const UNIT_NAMES = { s: "second", m: "minute", h: "hour", d: "day", w: "week", mo: "month" };
/** How late a single payment may still be made. */
const SINGLE_GRACE_MS = 7 * DAY_MS;

export const MOST_RUNS = 10_000;

export type Schedule = Pick<Order, "startsAt" | "every" | "times" | "expiresAt">;

export const wordInterval = ({ count, unit }: Interval): string =>
  count === 1 ? `every ${UNIT_NAMES[unit]}` : `every ${count} ${UNIT_NAMES[unit]}s`;

/** In UTC. A month that lacks the day has its last day instead. */
function addMonths(time: number, months: number): number {
  const date = new Date(time);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + months, date.getUTCDate()];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  return date.setUTCFullYear(year, month, Math.min(day, lastDay));
}

/** Always counted from the first run, so that neither a late run nor a short month shifts the rest. */
export function timeOfRun({ startsAt, every }: Pick<Schedule, "startsAt" | "every">, run: number): number {
  if (!every) return startsAt;
  const steps = run - 1;
  return every.unit === "mo" ? addMonths(startsAt, steps * every.count) : startsAt + steps * every.seconds * 1000;
}

/** From when a run can no longer be made: when the next is due, so that late runs never pile up. */
export function endOfRun(schedule: Schedule, run: number): number {
  const { every, times, startsAt, expiresAt } = schedule;
  if (!every) return expiresAt ?? startsAt + SINGLE_GRACE_MS;
  const following = timeOfRun(schedule, run + 1);
  const end = run < times ? following : Math.max(following, timeOfRun(schedule, run) + MINUTE_MS);
  return Math.min(end, expiresAt ?? end);
}

/** A run that was begun in time has a minute more to be reserved, but none after its order has expired. */
export const isTooLate = (schedule: Schedule, run: number, time: number): boolean =>
  time >= Math.min(endOfRun(schedule, run) + MINUTE_MS, schedule.expiresAt ?? Infinity);

/** A price order that runs once waits for nothing but its price. */
export const isDue = (order: Order, time: number): boolean =>
  (!!order.trigger && !order.every) || timeOfRun(order, order.next) <= time;

/** The first run from `run` on that can still be made, or one past the last. */
export function firstOpenRun(schedule: Schedule, run: number, time: number): number {
  let open = run;
  while (open <= schedule.times && endOfRun(schedule, open) <= time) open++;
  return open;
}

/** How many runs fall due before `end`. It stops counting one past the most that an order may have. */
export function runsBefore(schedule: Pick<Schedule, "startsAt" | "every">, end: number): number {
  let runs = 0;
  while (runs <= MOST_RUNS && timeOfRun(schedule, runs + 1) < end) runs++;
  return runs;
}
