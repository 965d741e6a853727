import { z } from "zod";
import { checkRequest } from "../../tools/solana-pay/check-request.ts";
import { parseLink } from "../../tools/solana-pay/link.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";

const payment = z.object({ signature: z.string(), time: z.string().nullable(), payer: z.string(), amount: z.string() });

export const checkPayment = defineRead({
  name: "check_payment",
  title: "Check a payment request",
  description:
    "Whether a Solana Pay request has been paid: verifies recipient, token and amount on chain. Only status paid means paid in full. For other incoming payments, use get_activity.",
  toolset: "solana-pay",
  input: { url: z.string().max(4000).transform(parseLink).describe("The solana: link from create_payment_request") },
  output: {
    status: z.enum(["paid", "underpaid", "unpaid", "unknown"]),
    summary: z.string(),
    recipient: z.string(),
    token: z.string(),
    amount: z.string().optional(),
    received: z.string(),
    payments: z.array(payment),
    likely: z.array(payment).optional(),
    rejected: z.array(z.object({ signature: z.string(), reason: z.string() })),
    warnings: z.array(z.string()),
  },
  examples: [
    {
      request: "Has this request been paid yet?",
      input: { url: `solana:${EXAMPLE.recipient}?amount=0.25&reference=${EXAMPLE.reference}` },
    },
  ],
  run: ({ url }, { chain }) => checkRequest(chain, url),
});
