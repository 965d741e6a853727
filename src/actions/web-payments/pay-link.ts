import { z } from "zod";
import { hasTerms } from "../../core/address.ts";
import { type Amount, parseAmount } from "../../core/amounts.ts";
import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Plan } from "../../spend/plan.ts";
import { parsePayLink } from "../../tools/solana-actions/link.ts";
import { requestTransaction } from "../../tools/solana-actions/request-transaction.ts";
import { findSettlement } from "../../tools/solana-pay/check-request.ts";
import { encodeLink, type PaymentRequest, parseRequest } from "../../tools/solana-pay/link.ts";
import { fetchPublic, quoteUrl, type WebReply, type WebRequest } from "../../tools/web/fetch-public.ts";
import type { PlanContext } from "../context.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { transfer } from "../payments/transfer.ts";

const PAID_BEFORE_MS = 30 * 24 * 60 * 60 * 1000;
const HAS_NEXT = "This Action has a further step, which is not taken. Its server is not told of the payment.";

const shown = (text: string | undefined): string | undefined => text && cleanText(text, 200);

const idsOf = ({ linkId, viaLinkId }: Record<string, unknown>): unknown[] => [linkId, viaLinkId].filter(Boolean);

/** A link may be an invoice, which the window for repeats does not cover for long enough. */
async function paidBefore(
  { siblings, isKeyed, chain }: PlanContext,
  { ids = [], request }: { ids?: unknown[]; request?: PaymentRequest },
): Promise<string[]> {
  const again = (payer: string): string[] => [`${payer} has already paid this link. This would pay it again.`];
  const signature = request && (await findSettlement(chain, request));
  const paid = isKeyed && !signature ? [] : await siblings(now() - PAID_BEFORE_MS);
  const earlier = paid.findLast(({ isEqual, details }) => isEqual || idsOf(details).some((id) => ids.includes(id)));
  if (earlier) return isKeyed ? [] : again(`Operation ${earlier.operationId}`);
  // A key does not show that the caller knows of a payment made elsewhere.
  return signature ? again(`Transaction ${signature}`) : [];
}

async function payTransferRequest(written: string, given: Amount | undefined, context: PlanContext): Promise<Plan> {
  const request = parseRequest(written);
  const { recipient, amount: asked, token, label, message } = request;
  // The parser forgives what `hasTerms` does not, such as a line break, so both must see the same text.
  const link = encodeLink(request);
  const amount = given ?? (asked === undefined ? undefined : parseAmount(asked));
  if (!amount) throw new PurserError("INVALID_INPUT", "This link leaves the amount to the payer.", "Give amount.");
  const plan = await transfer.plan({ to: hasTerms(link) ? link : recipient, amount, token }, context);
  const { to, amount: paid } = plan.details;
  const details = { to, token, amount: paid, label: shown(label), note: shown(message) };
  return { ...plan, details, doubts: await paidBefore(context, { request }) };
}

export const payLink = defineWrite({
  name: "pay_link",
  title: "Pay a Solana Pay link or an Action",
  description:
    "Pays a Solana Pay link (solana:…), a Solana Action (solana-action:…) or a blink's URL. Where the link's server builds the transaction, it is checked before signing; use dryRun to see what it would take.",
  toolset: "web-payments",
  input: {
    link: z.string().max(4096).transform(parsePayLink).describe("The whole link"),
    amount: fields.amount("Whole tokens, where the link leaves that open. No more than this is paid").optional(),
    choice: z.string().trim().max(200).optional().describe("A button's label, where an Action has several"),
  },
  output: {
    to: z.string().optional(),
    token: z.string().optional(),
    amount: z.string().optional(),
    label: z.string().optional(),
    note: z.string().optional(),
    linkId: z.string().optional(),
    viaLinkId: z.string().optional(),
  },
  untrusted: ["label", "note"],
  examples: [
    {
      request: "Pay this invoice link.",
      input: { link: `solana:${EXAMPLE.recipient}?amount=0.5&reference=${EXAMPLE.reference}` },
    },
  ],
  async identity({ link, amount, choice }) {
    if (link.kind !== "transfer") return { url: link.url, amount, choice: choice?.toLowerCase() };
    const { label: _, message: _m, amount: asked, ...terms } = parseRequest(link.link);
    return { ...terms, amount: amount ?? (asked && parseAmount(asked)) };
  },
  async plan({ link, amount, choice }, context) {
    if (link.kind === "transfer") return payTransferRequest(link.link, amount, context);
    if (amount?.isAll || amount?.unit) {
      const problem = "The link's server chooses the token, so the amount must be a bare number.";
      throw new PurserError("INVALID_INPUT", problem, 'Write it like "1.5", and use dryRun to see the token.');
    }
    const { chain, signal, settings } = context;
    const fetch = (request: WebRequest): Promise<WebReply> =>
      fetchPublic(request, { origins: settings.fetchOrigins, signal });
    const sources = { chain, wallet: await context.wallet(), fetch };
    const built = await requestTransaction(link, { amount: amount?.text, choice }, sources);
    const { linkId, viaLinkId } = built;
    const details = { label: shown(built.label), note: shown(built.message), linkId, viaLinkId };
    return {
      summary: `Sign a transaction built by ${quoteUrl(built.url)}.`,
      steps: [],
      transaction: built.transaction,
      mostOutflow: amount?.text,
      details,
      warnings: built.hasNext ? [HAS_NEXT] : [],
      doubts: await paidBefore(context, { ids: idsOf(details) }),
    };
  },
});
