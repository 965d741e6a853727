import type { JournalStatus, PaymentRow, TransactionState } from "../outcome.ts";
import type { Query } from "./database.ts";
import { type Operation, statusOf, type TransactionRecord } from "./records.ts";

const STATUS_OF: Record<TransactionState, JournalStatus> = {
  reserved: "pending",
  released: "not_sent",
  pending: "pending",
  confirmed: "confirmed",
  failed: "failed",
  expired: "expired",
};

/**
 * Each of an operation's payments once, as it stands now. A resumed run takes up every row that is not confirmed, so
 * earlier tries at those are left out. A request that was never sent has the payments of its sheet.
 */
export async function readPaymentRows(
  query: Query,
  operation: Operation,
  transactions: TransactionRecord[],
): Promise<PaymentRow[]> {
  if (transactions.length === 0) {
    const status = statusOf(operation);
    const asked = operation.approval?.sheet?.payments ?? [];
    return asked.map(({ owner, token, amount }, line) => ({ key: `0.${line}`, to: owner, token, amount, status }));
  }
  const rows = await query<{
    position: number;
    line: number;
    recipient: string;
    written: string | null;
    token: string;
    amount: string;
  }>(
    `SELECT position, line, recipient, written, token, amount FROM payments
     WHERE operation_id = ? AND recipient || '' IS NOT NULL ORDER BY position, line`,
    operation.id,
  );
  return rows.flatMap(({ position, line, recipient: to, written, token, amount }) => {
    const { state, signature } = transactions[position] as TransactionRecord;
    if (position < operation.runStart && state !== "confirmed") return [];
    const writtenAs = written ?? undefined;
    return { key: `${position}.${line}`, to, writtenAs, token, amount, status: STATUS_OF[state], signature };
  });
}
