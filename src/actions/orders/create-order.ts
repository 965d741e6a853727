import { z } from "zod";
import { tradedMint } from "../../core/known-tokens.ts";
import { OrderDraft } from "../../spend/orders/draft.ts";
import type { OrderTerms } from "../../spend/orders/order.ts";
import { MOST_RUNS, runsBefore, timeOfRun, wordInterval } from "../../spend/orders/schedule.ts";
import { watchedOf, wordAmount, wordToken, wordTrigger } from "../../spend/orders/trigger.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import { getToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { swap } from "../swap/swap.ts";
import { PAIR_INPUT, slippageBps } from "../swap/terms.ts";
import * as shared from "./shared.ts";

const { DAY_MS, iso, refuse } = shared;

const DEFAULT_LIFE_MS = 30 * DAY_MS;
const MOST_FEE = 500_000n;
/** A later route may need accounts that today's does not. */
const SPARE_RENT = 10_000_000n;

type Ending = Pick<OrderTerms, "every" | "times" | "expiresAt">;

/** `from` is when the order was first asked for, so that it has the same end when it is planned again. */
function endingOf({ every, times, expiresAt }: Partial<Ending>, from: number): Ending {
  if (expiresAt !== undefined && expiresAt <= from)
    refuse(`expires has passed: it is now ${iso(from)}.`, "Give a later date.");
  shared.assertEndsInTime(expiresAt ?? from, from);
  if (!every) {
    if ((times ?? 1) > 1) refuse("times needs an interval.", "Give every, such as 1d or 1w.");
    return { times: 1, expiresAt: expiresAt ?? from + DEFAULT_LIFE_MS };
  }
  const schedule = { startsAt: from, every };
  const runs = Math.min(times ?? Infinity, expiresAt === undefined ? Infinity : runsBefore(schedule, expiresAt));
  if (runs === Infinity) refuse("A repeated order needs an end.", "Give times or expires.");
  if (runs > MOST_RUNS) refuse(`An order can have ${MOST_RUNS} runs.`, "Give a longer interval, or an earlier end.");
  shared.assertEndsInTime(timeOfRun(schedule, runs), from);
  return { every, times: runs, expiresAt };
}

export const createOrder = defineWrite({
  name: "create_order",
  title: "Place a swap order",
  description:
    "Swaps later: at a price (limit, stop-loss, take-profit), or again and again (every, with times or expires). A price is that of the token which is not a stablecoin; with none, the one that is not SOL; else the one sold. Funds stay in the wallet, and it runs only while Purser does. To trade now, use swap; to pay someone later, schedule_payment.",
  toolset: "orders",
  input: {
    ...PAIR_INPUT,
    amount: fields.amount('Whole tokens to sell each time, or "all" that is held now'),
    ...shared.PRICE_INPUT,
    every: shared.every,
    times: shared.times,
    expires: fields.until("Last day, or an ISO time. A price order lasts 30 days without it").optional(),
    slippageBps,
  },
  output: {
    ...shared.PLACED,
    from: z.string(),
    to: z.string(),
    amount: z.string(),
    times: z.number(),
    total: z.string(),
    priceOf: z.string().optional(),
    expiresAt: z.string().optional(),
  },
  examples: [
    { request: "Sell 2 SOL if it falls to $90.", input: { from: "SOL", to: "USDC", amount: "2", priceBelowUsd: "90" } },
    {
      request: "Buy $25 of SOL every week, ten times.",
      input: { from: "USDC", to: "SOL", amount: "25", every: "1w", times: 10 },
    },
  ],
  async plan({ every, times: count, expires, priceBelowUsd, priceAboveUsd, ...trade }, context) {
    if (!every && !priceBelowUsd && !priceAboveUsd)
      refuse("Nothing says when to swap.", "Give priceBelowUsd, priceAboveUsd or every. To trade now, use swap.");
    const ending = endingOf({ every, times: count, expiresAt: expires }, context.createdAt);
    const { times, expiresAt } = ending;
    if (trade.amount.isAll && times > 1) refuse('"all" can be sold only once.', "Give a number.");

    const first = await swap.plan(trade, context);
    const { from, to, amount: held } = first.details as { from: string; to: string; amount: string };
    const amount = trade.amount.isAll ? held : trade.amount.text;
    const { network } = await context.chain.cluster();
    const trigger = shared.triggerOf(watchedOf(network, from, to), { priceBelowUsd, priceAboveUsd });
    const [{ decimals: toDecimals }, aboutPrice] = await Promise.all([
      getToken(context.chain, tradedMint(to)),
      trigger ? shared.priceWarnings(context, trigger, true) : [],
    ]);
    const total = formatQuantity(toQuantity(amount) * BigInt(times));
    const when = [
      every && `${wordInterval(every)}, ${times === 1 ? "once" : `${times} times`}, starting at once`,
      trigger ? wordTrigger(network, trigger) : "at the price of the moment",
      // It is stored as the first moment after the order.
      expiresAt && `until ${iso(expiresAt - 1)}`,
    ];
    const inAll = times > 1 ? `: ${wordAmount(network, total, from)} in all` : "";
    const call = { tool: "swap", input: { from, to, amount, slippageBps: trade.slippageBps }, toDecimals } as const;
    const allowances = { lamports: shared.lamportsOf(from, amount), fee: MOST_FEE, rent: SPARE_RENT };
    return {
      ...first,
      summary: `Swap ${wordAmount(network, amount, from)} for ${wordToken(network, to)}, ${when.filter(Boolean).join(", ")}${inAll}.`,
      order: new OrderDraft({ call, trigger, ...ending }, allowances),
      details: {
        ...{ orderId: context.operationId, from, to, amount, times, total },
        priceOf: trigger?.token,
        expiresAt: expiresAt === undefined ? undefined : iso(expiresAt - 1),
      },
      warnings: [
        ...(first.warnings ?? []),
        ...aboutPrice,
        ...(trade.amount.isAll ? [`"all" is fixed at the ${amount} that can be sold now.`] : []),
      ],
    };
  },
  placesOrder: shared.asPlaced,
});
