import { z } from "zod";
import { wordsFor } from "../../chain/history/landed.ts";
import { memosOf } from "../../chain/history/programs.ts";
import { parseAmount, sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { getAsset } from "../../tools/solana-pay/asset.ts";
import { getCandidates, judge, MOST_EXAMINED } from "../../tools/solana-pay/find-payments.ts";
import { parseLink } from "../../tools/solana-pay/link.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";

const MOST_REJECTED_SHOWN = 5;

export const checkPayment = defineRead({
  name: "check_payment",
  title: "Check a payment request",
  description:
    "Whether a Solana Pay request has been paid: verifies recipient, token and amount on chain. Only status paid means paid in full. For other incoming payments, use get_activity.",
  toolset: "solana-pay",
  input: { url: z.string().max(4000).transform(parseLink).describe("The solana: link from create_payment_request") },
  output: {
    status: z.enum(["paid", "underpaid", "unpaid"]),
    summary: z.string(),
    recipient: z.string(),
    token: z.string(),
    amount: z.string().optional(),
    received: z.string(),
    payments: z.array(
      z.object({ signature: z.string(), time: z.string().nullable(), payer: z.string(), amount: z.string() }),
    ),
    rejected: z.array(z.object({ signature: z.string(), reason: z.string() })),
    warnings: z.array(z.string()),
  },
  examples: [
    {
      request: "Has this request been paid yet?",
      input: { url: `solana:${EXAMPLE.recipient}?amount=0.25&reference=${EXAMPLE.reference}` },
    },
  ],
  async run({ url: request }, { chain }) {
    const { recipient, token, memo } = request;
    const amount = request.amount === undefined ? undefined : parseAmount(request.amount, { allowZero: true });
    const [asset, { landed, isCut }] = await Promise.all([getAsset(chain, token), getCandidates(chain, request)]);
    const due = amount ? asset.toUnits(amount) : 0n;
    const words = await wordsFor(chain, landed, token === SOL ? [] : [token]);
    const judged = landed.map((one) => ({ ...one, ...judge(one, request, asset, words) }));
    const payments = judged.filter((one) => "payer" in one);
    const received = sum(payments.map(({ units }) => units));

    const status = received === 0n ? "unpaid" : received < due ? "underpaid" : "paid";
    const summary = {
      paid: `Paid: ${words.phrase(received, token)} arrived.`,
      underpaid: `Not paid in full: ${words.phrase(due - received, token)} is still due.`,
      unpaid: "No valid payment has been confirmed yet.",
    }[status];
    const lacksMemo = memo !== undefined && payments.some(({ transaction }) => !memosOf(transaction).includes(memo));
    const warnings = [
      amount !== undefined &&
        received > due &&
        `${words.phrase(received - due, token)} more than was asked for arrived.`,
      lacksMemo && "A payment lacks the memo that the request asked for.",
      isCut && `Only the first ${MOST_EXAMINED} transactions with this reference were examined.`,
    ];
    return {
      status,
      summary,
      recipient,
      token,
      amount: amount?.text,
      received: words.amount(received, token),
      payments: payments.map(({ signature, time, payer, units }) => ({
        signature,
        time,
        payer,
        amount: words.amount(units, token),
      })),
      rejected: judged.filter((one) => "reason" in one).slice(0, MOST_REJECTED_SHOWN),
      warnings: warnings.filter((text) => text !== false),
    } as const;
  },
});
