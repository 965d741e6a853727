import type { PaymentRow } from "../spend/outcome.ts";
import { formatQuantity, tally } from "../spend/policy/quantity.ts";
import { type Naming, unitOf } from "./tokens.ts";

export interface Share {
  rows: number;
  /** Whole tokens, by `SOL` or mint. */
  amounts: Record<string, string>;
}

/** How far an operation of several payments has got, over all of its runs. */
export interface Payout {
  all: Share;
  paid: Share;
  /** Sent or about to be, and not yet confirmed. */
  pending: Share;
  left: Share;
}

function shareOf(rows: PaymentRow[]): Share {
  const totals = [...tally(rows.map(({ token, amount }) => [token, amount]))];
  return { rows: rows.length, amounts: Object.fromEntries(totals.map(([token, sum]) => [token, formatQuantity(sum)])) };
}

export function payoutOf(rows: PaymentRow[]): Payout | undefined {
  if (rows.length < 2) return undefined;
  return {
    all: shareOf(rows),
    paid: shareOf(rows.filter(({ status }) => status === "confirmed")),
    pending: shareOf(rows.filter(({ status }) => status === "pending")),
    left: shareOf(rows.filter(({ status }) => status !== "confirmed" && status !== "pending")),
  };
}

export const wordAmounts = (naming: Naming, { amounts }: Share): string =>
  Object.entries(amounts)
    .map(([token, amount]) => `${amount} ${unitOf(naming, token)}`)
    .join(" and ");

/** "40 of 100 paid: 4 SOL. 60 left: 6 SOL." */
export function wordPayout(naming: Naming, { all, paid, pending, left }: Payout): string {
  const part = (share: Share, words: string): string =>
    `${share.rows.toLocaleString("en")} ${words}${share.rows > 0 ? `: ${wordAmounts(naming, share)}` : ""}.`;
  return [
    part(paid, `of ${all.rows.toLocaleString("en")} paid`),
    ...(pending.rows > 0 ? [part(pending, "pending")] : []),
    ...(left.rows > 0 ? [part(left, "left")] : []),
  ].join(" ");
}
