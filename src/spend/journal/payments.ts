import type { PastPayment, Payment, PaymentSearch } from "../../core/payments.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import { insertRows, queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { type Operation, type Scope, scopeKey } from "./records.ts";

// A row for each payment of each transaction. Its status and signature are the transaction's, so they are joined.

export const WITH_TRANSACTION = "JOIN transactions t ON t.operation_id = p.operation_id AND t.position = p.position";
/** It has been made, or still may be. */
export const IS_LIVE = "t.state IN ('reserved', 'pending', 'confirmed')";

/** A run is journalled under the tool that placed its order. */
const IS_NO_RUN = "p.tool NOT IN ('schedule_payment', 'create_order')";

const COLUMNS = `p.operation_id AS "operationId", p.position, p.line, p.tool, p.recipient, p.written, p.token,
  p.amount, p.time, t.state, t.signature`;

interface Row extends Pick<PastPayment, "operationId" | "tool" | "token" | "amount" | "time"> {
  position: number;
  line: number;
  recipient: string | null;
  written: string | null;
  state: PastPayment["status"];
  signature: string | null;
}

function paymentOf({ position: _, line: __, recipient, written, state, signature, ...same }: Row): PastPayment {
  const [to, writtenAs] = [recipient ?? undefined, written ?? undefined];
  return { ...same, to, writtenAs, status: state, signature: signature ?? undefined };
}

/** `byTransaction[0]` belongs to the transaction at `firstPosition`. */
export async function savePayments(
  query: Query,
  operation: Operation,
  firstPosition: number,
  byTransaction: Payment[][],
): Promise<void> {
  const { id, tool, updatedAt } = operation;
  const scope = scopeKey(operation);
  const rows = byTransaction.flatMap((payments, index) =>
    payments.map(({ to = null, writtenAs = null, token, amount }, line) => {
      return [id, firstPosition + index, line, scope, tool, to, writtenAs, token, amount, updatedAt];
    }),
  );
  const columns = "operation_id, position, line, scope, tool, recipient, written, token, amount, time";
  await insertRows(query, `payments (${columns})`, rows);
}

/** `columns` of the payments that have been made or still may be. */
async function selectPayments<Found>(
  query: Query,
  columns: string,
  scope: Scope,
  search: PaymentSearch,
): Promise<Found[]> {
  const { operationId, token, amount, since, to, limit } = search;
  // By operation, the primary key is the index to use, so the scope is compared as an expression.
  const filters = Object.entries({
    [operationId === undefined ? "p.scope = ?" : "p.scope || '' = ?"]: scopeKey(scope),
    "p.operation_id = ?": operationId,
    "p.token = ?": token,
    "p.amount = ?": amount,
    "p.time >= ?": since,
  }).filter((filter): filter is [string, NonNullable<SqlValue>] => filter[1] !== undefined);
  const always = search.withRuns ? [IS_LIVE] : [IS_LIVE, IS_NO_RUN];
  const conditions = [...always, ...filters.map(([condition]) => condition)].join(" AND ");
  const sql = `SELECT ${columns} FROM payments p ${WITH_TRANSACTION} WHERE ${conditions}`;
  const values = filters.map(([, value]) => value);
  if (!to) return query<Found>(limit ? `${sql} ORDER BY p.time LIMIT ?` : sql, ...values, ...(limit ? [limit] : []));
  return [
    ...(await queryIn<Found>(query, `${sql} AND p.recipient IN`, values, to)),
    ...(await queryIn<Found>(query, `${sql} AND p.written IS NOT NULL AND p.written IN`, values, to)),
  ];
}

/** The ids of the operations behind the payments that a search finds. */
export async function findPayers(query: Query, scope: Scope, search: PaymentSearch): Promise<string[]> {
  const rows = await selectPayments<{ id: string }>(query, "DISTINCT p.operation_id AS id", scope, search);
  return [...new Set(rows.map(({ id }) => id))];
}

/** The payments that have been made or still may be, oldest first. */
export async function findPayments(query: Query, scope: Scope, search: PaymentSearch): Promise<PastPayment[]> {
  const rows = await selectPayments<Row>(query, COLUMNS, scope, search);
  const distinct = new Map(rows.map((row) => [`${row.operationId} ${row.position} ${row.line}`, row]));
  return [...distinct.values()]
    .sort((a, b) => a.time - b.time || a.position - b.position || a.line - b.line)
    .slice(0, search.limit)
    .map(paymentOf);
}
