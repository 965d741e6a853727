import type { TransactionState } from "../../core/payments.ts";
import type { BatchRow } from "./batch.ts";
import { lineRanges } from "./lines.ts";

interface Progress {
  status: string;
  transactions: { state: TransactionState; items: string[] }[];
}

export interface Standing {
  paid: number;
  inFlight?: number;
  unpaid?: number;
  unpaidLines?: string;
  transactionCount?: number;
}

/** Where each row stands. Its latest transaction decides, and lines are those of the list as this call gave it. */
export function standingOf({ status, transactions }: Progress, rows: BatchRow[]): Standing {
  const states = new Map(transactions.flatMap(({ items, state }) => items.map((item) => [item, state] as const)));
  const linesIn = (...wanted: (TransactionState | undefined)[]): number[] =>
    rows.filter(({ item }) => wanted.includes(states.get(item))).map(({ line }) => line);
  const [inFlight, unpaid] = [linesIn("reserved", "pending"), linesIn("released", "failed", "expired")];
  const hasEnded = status === "confirmed" || status === "failed" || status === "expired";
  return {
    paid: linesIn("confirmed").length,
    ...(inFlight.length > 0 && { inFlight: inFlight.length }),
    ...(unpaid.length > 0 && status !== "confirmed" && { unpaid: unpaid.length, unpaidLines: lineRanges(unpaid) }),
    ...(hasEnded && { transactionCount: transactions.filter(({ state }) => state === "confirmed").length }),
  };
}
