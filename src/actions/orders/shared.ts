import { z } from "zod";
import { Amount, parseAmount, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { type Interval, parseInterval } from "../../core/interval.ts";
import { asSpent, SOL } from "../../core/known-tokens.ts";
import { ORDER_STATES, type Order, type Trigger } from "../../spend/orders/order.ts";
import { MOST_RUNS } from "../../spend/orders/schedule.ts";
import { sideReached } from "../../spend/orders/trigger.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import type { Context } from "../context.ts";
import type { Parsed } from "../define.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
const FURTHEST_MS = 10 * 366 * DAY_MS;

export const every: z.ZodType<Interval | undefined> = z
  .string()
  .transform(parseInterval)
  .optional()
  .describe("Repeat: 30s, 15m, 6h, 1d, 1w, 1mo");

export const times = z.int().min(1).max(MOST_RUNS).optional().describe("How many runs in all");

function parsePrice(value: string | number): string {
  const { text, unit, isAll } = parseAmount(typeof value === "string" ? value.replace(/^\s*\$/, "") : value);
  if (!isAll && (unit ?? "USD") === "USD") return text;
  throw new PurserError("INVALID_INPUT", "This is not a price in dollars.", 'Write it like "142.5".');
}

const price = (description: string): z.ZodType<string | undefined> =>
  z
    .preprocess((value) => (typeof value === "number" ? parsePrice(value) : value), z.string().transform(parsePrice))
    .optional()
    .describe(description);

export const PRICE_INPUT = {
  priceBelowUsd: price("Fires at or below this price"),
  priceAboveUsd: price("Fires at or above this price"),
};

export const orderStatus = z.enum(ORDER_STATES);

/** Result fields of every tool here. */
export const WATCHING = { notice: z.string(), lastLookedAt: z.string().optional() };

/** Result fields of the tools that place an order that spends. */
export const PLACED = { orderId: z.string(), nextRunAt: z.string().optional(), ...z.object(WATCHING).partial().shape };

export const iso = (time: number): string => new Date(time).toISOString();

export const lamportsOf = (token: string, amount: string): bigint =>
  asSpent(token) === SOL ? toBaseUnits(new Amount(amount), SOL_DECIMALS) : 0n;

export function refuse(problem: string, remedy: string): never {
  throw new PurserError("INVALID_INPUT", problem, remedy);
}

export function triggerOf(token: string, input: Parsed<typeof PRICE_INPUT>): Trigger | undefined {
  const { priceBelowUsd: belowUsd, priceAboveUsd: aboveUsd } = input;
  if (belowUsd && aboveUsd && toQuantity(belowUsd) >= toQuantity(aboveUsd))
    refuse(
      "priceBelowUsd is not under priceAboveUsd, so every price would fire it.",
      "Give one of them, or two with a gap between.",
    );
  return belowUsd || aboveUsd ? { token, belowUsd, aboveUsd } : undefined;
}

/** `end` may be NaN, for a date that is too far to hold. */
export function assertEndsInTime(end: number, from: number): void {
  if (!(end <= from + FURTHEST_MS)) refuse("An order must end within 10 years.", "Give fewer runs, or earlier dates.");
}

/** The code that reads and words orders loads with the first call that needs it. */
export const orderWords = (): Promise<typeof import("../../owner/orders.ts")> => import("../../owner/orders.ts");

/** What a new price order's author should know of the price as it is now. */
export async function priceWarnings(context: Context, trigger: Trigger, spends: boolean): Promise<string[]> {
  const [{ getTicks }, { network }] = await Promise.all([
    import("../../spend/orders/price-watch.ts"),
    context.chain.cluster(),
  ]);
  const tick = (await getTicks(context, network, [trigger.token])).get(trigger.token);
  if (!tick) return ["Jupiter gives no price for this token just now. Nothing fires until it does."];
  if (spends && tick.isThin) return ["This token's market is too thin for its price to fire an order."];
  const isReached = sideReached(trigger, tick.usd);
  return isReached ? [`The price is already $${formatQuantity(tick.usd)}, so it fires at once.`] : [];
}

export async function watching(context: Context): Promise<Parsed<typeof WATCHING>> {
  const page = await (await context.orders()).list({ limit: 0, events: 0 });
  return {
    notice: (await orderWords()).wordWatching(page),
    lastLookedAt: page.lookedAt === undefined ? undefined : iso(page.lookedAt),
  };
}

/** `expired` says that the rest can never be paid, so it waits for a run that is under way. */
function placedStatus({ state, open, tally, times }: Order): string {
  if (state === "active") return state;
  if (open) return "pending";
  return tally.made === times ? "confirmed" : "expired";
}

/** A placed order is reported as it stands now, which a repeat may find changed. */
export async function asPlaced(result: Record<string, unknown>, context: Context): Promise<Record<string, unknown>> {
  if (result.status !== "confirmed") return { ...result, orderId: undefined, ...(await watching(context)) };
  const [words, desk] = await Promise.all([orderWords(), context.orders()]);
  const [found] = (await desk.list({ id: String(result.operationId), limit: 1, events: 0 })).listed;
  if (!found) return result;
  const { order } = found;
  return {
    ...result,
    status: placedStatus(order),
    message: [result.message, words.wordEnding(order)].filter(Boolean).join(" "),
    nextRunAt: words.orderRow(order).nextRunAt,
    ...(await watching(context)),
  };
}
