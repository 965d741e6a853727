import { z } from "zod";
import { quoteStranger } from "../../core/untrusted.ts";
import { OrderDraft } from "../../spend/orders/draft.ts";
import { timeOfRun, wordInterval } from "../../spend/orders/schedule.ts";
import { wordAmount } from "../../spend/orders/trigger.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { transfer } from "../payments/transfer.ts";
import { asPlaced, assertEndsInTime, every, iso, lamportsOf, PLACED, refuse, times } from "./shared.ts";

const MEMO_BYTES = 500;
/** Enough for a token transfer at the highest compute price that Purser bids. */
const MOST_FEE = 50_000n;
/** A time that has only just passed still means "now". */
const JUST_NOW_MS = 5 * 60_000;

export const schedulePayment = defineWrite({
  name: "schedule_payment",
  title: "Schedule a payment",
  description:
    "Sends SOL or a token later, or again and again: give at, or every and times. Funds stay in the wallet until each run, and it runs only while Purser does. To pay now, use transfer.",
  toolset: "orders",
  input: {
    to: fields.address("Address, contact or .sol name"),
    amount: fields.amount("Whole tokens, each time"),
    token: fields.tokenOrSol(),
    memo: fields.chainText(MEMO_BYTES, "Public on-chain note").optional(),
    at: fields.since("First payment: 2027-03-01 or an ISO time, in UTC. Left out: now").optional(),
    every,
    times,
    allowProgramOwner: z.boolean().optional().describe("Allow a keyless recipient, such as a multisig vault"),
  },
  output: { ...PLACED, to: z.string(), token: z.string(), amount: z.string(), times: z.number(), total: z.string() },
  examples: [
    {
      request: "Pay this address 0.5 SOL a month for a year, starting now.",
      input: { to: EXAMPLE.recipient, amount: "0.5", every: "1mo", times: 12 },
    },
  ],
  identity: async ({ allowProgramOwner: _, times = 1, ...order }) => ({ ...order, times }),
  async plan({ at, every, times: count, ...payment }, context) {
    const { createdAt, operationId } = context;
    if (payment.amount.isAll) refuse('"all" has no bound when it is paid later.', "Give a number.");
    if (every && !count) refuse("A repeated payment needs an end.", "Give times: how many payments in all.");
    if (!every && (count ?? 1) > 1) refuse("times needs an interval.", "Give every, such as 1w or 1mo.");
    if (!every && at === undefined) refuse("Nothing says when to pay.", "Give at or every. To pay now, use transfer.");
    if (at !== undefined && at < createdAt - JUST_NOW_MS)
      refuse(`at (${iso(at)}) has passed: it is now ${iso(createdAt)}.`, "Give a later time, or leave it out.");
    const times = count ?? 1;
    const last = timeOfRun({ startsAt: at ?? createdAt, every }, times);
    assertEndsInTime(last, createdAt);

    const first = await transfer.plan(payment, context);
    const { to, token } = first.details as { to: string; token: string };
    const { memo, allowProgramOwner } = payment;
    const amount = payment.amount.text;
    const total = formatQuantity(toQuantity(amount) * BigInt(times));
    const { network } = await context.chain.cluster();
    const start = at === undefined ? "at once" : `at ${iso(at)}`;
    const when =
      every && times > 1
        ? `${wordInterval(every)}, ${times} times, starting ${start}: ${wordAmount(network, total, token)} in all`
        : start;
    const name = first.named?.length ? ` (${quoteStranger(payment.to)})` : "";
    const note = memo === undefined ? "" : `, with memo ${quoteStranger(memo, MEMO_BYTES)}`;
    const call = { tool: "transfer", input: { to, token, amount, memo, allowProgramOwner } } as const;
    const allowances = { lamports: lamportsOf(token, amount), fee: MOST_FEE, rent: 0n };
    return {
      ...first,
      summary: `Send ${wordAmount(network, amount, token)} to ${to}${name}${note}, ${when}.`,
      order: new OrderDraft({ call, startsAt: at, every, times }, allowances),
      details: { orderId: operationId, to, token, amount, times, total },
      warnings: [
        ...(first.warnings ?? []),
        ...(name ? [`The order keeps this address even if ${quoteStranger(payment.to)} changes hands.`] : []),
      ],
    };
  },
  placesOrder: asPlaced,
});
