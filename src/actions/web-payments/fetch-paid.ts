import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { parseAmount } from "../../core/amounts.ts";
import { NothingToSign, PurserError } from "../../core/errors.ts";
import type { HandOver, Plan } from "../../spend/plan.ts";
import { mppOffers } from "../../tools/mpp/offers.ts";
import { acceptableOffers, type ChosenOffer, parseDollars } from "../../tools/web/choose-offer.ts";
import { fetchPublic, parseWebUrl, quoteUrl } from "../../tools/web/fetch-public.ts";
import { offerInstructions, sponsoredTransaction } from "../../tools/web/pay-offer.ts";
import { type ShownReply, showReply } from "../../tools/web/show-body.ts";
import { x402Offers } from "../../tools/x402/offers.ts";
import { defineWrite } from "../define.ts";

const LONGEST_BODY = 100_000;
const OFFERS_TRIED = 4;
/** A seller answers only once its payment has landed. */
const PAID_REPLY_MS = 100_000;
const NO_REPLY =
  "It is paid, and this server holds no reply from the seller. A repeat shows one that comes late. Do not pay again unless the user asks.";

/** What was bought, by operation, for a repeat whose first call did not get it. It is never written to disk. */
const replies = new LRUCache<string, ShownReply>({ max: 100 });

type Payment = Pick<Plan, "steps" | "transaction" | "intent">;

async function paymentFor(chain: Chain, wallet: string, offer: ChosenOffer): Promise<Payment> {
  const instructions = await offerInstructions(chain, wallet, offer);
  const intent = { spends: { [offer.mint]: offer.units }, recipients: offer.shares.map(({ to }) => to) };
  if (!offer.feePayer) return { steps: [{ instructions, intent }] };
  return { steps: [], transaction: await sponsoredTransaction(chain, offer.feePayer, instructions), intent };
}

/** The wallet may hold only one of the tokens on offer. If no offer will do, the cheapest one's fault is told. */
async function firstPayable(chain: Chain, wallet: string, offers: ChosenOffer[]): Promise<[ChosenOffer, Payment]> {
  let fault: unknown;
  for (const offer of offers.slice(0, OFFERS_TRIED)) {
    try {
      return [offer, await paymentFor(chain, wallet, offer)];
    } catch (error) {
      fault ??= error;
    }
  }
  throw fault;
}

export const fetchPaid = defineWrite({
  name: "fetch_paid",
  title: "Fetch a URL, paying if asked",
  description:
    "Requests a public HTTPS URL and, if it answers 402, pays in a stablecoin by x402 or MPP, never above maxPrice. Gives the reply as text. An equal call soon after is a repeat; a new idempotencyKey buys it again. A dry run still sends the unpaid request.",
  toolset: "web-payments",
  input: {
    url: z
      .string()
      .transform((text) => parseWebUrl(text.trim()).href)
      .describe("The https:// URL"),
    maxPrice: z
      .preprocess(
        (value) => (typeof value === "number" ? parseAmount(value, { allowZero: true }).text : value),
        z.string().transform(parseDollars),
      )
      .describe('The most to pay, in dollars, like "0.05"'),
    method: z
      .enum(["GET", "POST", "PUT", "PATCH", "DELETE"])
      .optional()
      .describe("Default: GET, or POST if there is a body"),
    body: z.string().max(LONGEST_BODY).optional().describe("JSON or plain text to send"),
  },
  output: {
    httpStatus: z.int().optional(),
    contentType: z.string().optional(),
    body: z.string().optional(),
    truncated: z.boolean().optional(),
    note: z.string().optional(),
    protocol: z.enum(["x402", "mpp"]),
    to: z.string(),
    token: z.string(),
    amount: z.string(),
  },
  untrusted: ["body", "contentType"],
  examples: [
    {
      request: "Get this report, if it costs no more than five cents.",
      input: { url: "https://api.example.com/report", maxPrice: "0.05" },
    },
  ],
  mayBeFree: true,
  // A higher maxPrice does not make it another purchase.
  identity: async ({ url, body, method = body === undefined ? "GET" : "POST" }) => ({ url, method, body }),
  async plan({ url, maxPrice, body, method = body === undefined ? "GET" : "POST" }, context) {
    if (method === "GET" && body !== undefined)
      throw new PurserError("INVALID_INPUT", "A GET request has no body.", "Use POST, or leave the body out.");
    const { chain, signal, operationId } = context;
    const origins = context.settings.fetchOrigins;
    const unpaid = await fetchPublic({ url: new URL(url), method, body }, { origins, signal });
    if (unpaid.status !== 402) throw new NothingToSign(showReply(unpaid));

    const [cluster, wallet] = await Promise.all([chain.cluster(), context.wallet()]);
    const offers = [...x402Offers(unpaid, cluster), ...mppOffers(unpaid, cluster)];
    const [offer, payment] = await firstPayable(chain, wallet, acceptableOffers(offers, cluster.network, maxPrice));
    const { request } = unpaid;
    const handOver: HandOver = async (signed, { signal }) => {
      const paid = { ...request, payment: offer.credential(Buffer.from(signed).toString("base64")) };
      const reply = await fetchPublic(paid, { origins, signal, timeoutMs: PAID_REPLY_MS });
      replies.set(operationId, showReply(reply));
      if (reply.status >= 300) throw new Error(`The seller answered HTTP ${reply.status}.`);
      return undefined;
    };
    const payees = [...new Set(offer.shares.map(({ to }) => to))];
    const isElsewhere = request.url.origin !== new URL(url).origin;
    return {
      ...payment,
      handOver,
      summary: `Pay ${offer.price} ${offer.symbol} to ${payees.join(" and ")} for ${request.method} ${quoteUrl(request.url)}.`,
      details: { protocol: offer.protocol, to: payees[0] as string, token: offer.mint, amount: offer.price },
      warnings: isElsewhere
        ? [`${quoteUrl(new URL(url))} redirected to another site, which asks for the payment.`]
        : [],
    };
  },
  report: ({ operationId, status }) => replies.get(operationId) ?? (status === "confirmed" ? { note: NO_REPLY } : {}),
});
