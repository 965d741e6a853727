import { type Landed, wordsFor } from "../../chain/history/landed.ts";
import { memosOf } from "../../chain/history/programs.ts";
import { getMentions } from "../../chain/history/signatures.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, formatAmount, max, parseAmount, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { readPastToken } from "../token/past-scale.ts";
import { shownUnits, type Token, toTokenUnits } from "../token/tokens.ts";
import { getAsset } from "./asset.ts";
import { getCandidates, judge, MOST_EXAMINED } from "./find-payments.ts";
import { findLikelyPayments } from "./likely-payments.ts";
import type { PaymentRequest } from "./link.ts";

const MOST_SHOWN = 5;

interface Payment {
  signature: string;
  time: string | null;
  payer: string;
  amount: string;
}

export type Standing = {
  status: "paid" | "underpaid" | "unpaid" | "unknown";
  summary: string;
  recipient: string;
  token: string;
  amount?: string;
  received: string;
  payments: Payment[];
  /** Transfers that fit the request and lack its reference. They prove nothing. */
  likely?: Payment[];
  rejected: { signature: string; reason: string }[];
  warnings: string[];
};

/** What a wallet showed as sent. The nearest that a scaled token comes to the amount counts as the amount. */
function shownAs(units: bigint, token: Token | undefined, asked: Amount | undefined): bigint {
  if (!token) return units;
  const isEnough = asked && units >= toTokenUnits(asked, token);
  return max(shownUnits(units, token), isEnough ? toBaseUnits(asked, token.decimals) : 0n);
}

/** Whether a request has been paid. Amounts are as wallets showed them when each payment landed. */
export async function checkRequest(chain: Chain, request: PaymentRequest): Promise<Standing> {
  const { recipient, token, memo } = request;
  const amount = request.amount === undefined ? undefined : parseAmount(request.amount, { allowZero: true });
  const [asset, { landed, isCut }] = await Promise.all([getAsset(chain, token), getCandidates(chain, request)]);
  const decimals = asset.token?.decimals ?? SOL_DECIMALS;
  const due = amount ? toBaseUnits(amount, decimals) : 0n;
  const words = await wordsFor(chain, landed, token === SOL ? [] : [token]);
  const phrase = (shown: bigint): string => `${formatAmount(shown, decimals)} ${words.label(token)}`;

  const judged = landed.map((one) => ({ ...one, ...judge(one, request, asset, words) }));
  const valid = judged.filter((one) => "payer" in one);
  const pastToken = asset.token && valid.length > 0 ? await readPastToken(chain, asset.token) : undefined;
  const payments = valid.map((one) => {
    const then = pastToken?.(one);
    return { ...one, isScaleKnown: !pastToken || !!then, shown: shownAs(one.units, then ?? asset.token, amount) };
  });
  const received = sum(payments.map(({ shown }) => shown));
  const shownNow = sum(valid.map(({ units }) => shownAs(units, asset.token, amount)));

  const isPaid = received > 0n && received >= due;
  const status = isPaid ? "paid" : isCut ? "unknown" : received > 0n ? "underpaid" : "unpaid";
  const mayLackReference = amount && due > 0n && received === 0n;
  const likely = mayLackReference ? await findLikelyPayments(chain, request, asset, asset.toUnits(amount)) : [];
  const summary = {
    paid: `Paid: ${phrase(received)} arrived.`,
    underpaid: `Not paid in full: ${phrase(due - received)} is still due.`,
    unpaid: "No valid payment has been confirmed yet.",
    unknown: "Cannot tell: too many transactions carry this reference. Look for the payment with get_activity.",
  }[status];
  const warnings = [
    amount !== undefined && received > due && `${phrase(received - due)} more than was asked for arrived.`,
    memo !== undefined &&
      payments.some(({ transaction }) => !memosOf(transaction).includes(memo)) &&
      "A payment lacks the memo that the request asked for.",
    isCut && `Only the first ${MOST_EXAMINED} transactions with this reference were examined.`,
    !!asset.delegate &&
      asset.delegate !== recipient &&
      `This token's permanent delegate, ${asset.delegate}, can take a payment back at any time.`,
    shownNow !== received &&
      `The token's multiplier has changed since. Amounts are as they were then; wallets now show ${phrase(shownNow)}.`,
    payments.some(({ isScaleKnown }) => !isScaleKnown) &&
      "The token's multiplier at the time could not be found, so today's is used. The amount sent may have differed.",
  ];
  const listed = ({ signature, time, payer }: Landed & { payer: string }, shown: bigint): Payment => ({
    signature,
    time,
    payer,
    amount: formatAmount(shown, decimals),
  });
  const likelyNote = " A recent transfer of this amount lacks the reference: a likely match, not proof. Ask the payer.";
  return {
    status,
    summary: likely.length > 0 ? summary + likelyNote : summary,
    recipient,
    token,
    amount: amount?.text,
    received: formatAmount(received, decimals),
    payments: payments.map((one) => listed(one, one.shown)),
    ...(likely.length > 0 && { likely: likely.slice(0, MOST_SHOWN).map((one) => listed(one, due)) }),
    rejected: judged.filter((one) => "reason" in one).slice(0, MOST_SHOWN),
    warnings: warnings.filter((text) => text !== false),
  };
}

/** The last payment of an invoice that is paid in full. A link with no amount or no reference is no invoice. */
export async function findSettlement(chain: Chain, request: PaymentRequest): Promise<string | undefined> {
  const [reference] = request.references;
  // Most are unpaid, which one request shows.
  if (!reference || !request.amount || (await getMentions(chain, reference, 1)).length === 0) return undefined;
  const { status, payments } = await checkRequest(chain, request);
  return status === "paid" ? payments.at(-1)?.signature : undefined;
}
