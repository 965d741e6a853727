import { now } from "../../core/clock.ts";
import type { Payment } from "../../core/payments.ts";
import type { Order, RunId } from "../orders/order.ts";
import { queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { IS_LIVE, WITH_TRANSACTION } from "./payments.ts";
import { type Operation, type OperationState, type Scope, scopeKey } from "./records.ts";
import { readOperation } from "./rows.ts";

// An operation is unheard from its admission until a caller is handed its final outcome. Its `heartbeat` is set
// while the call that began it is running, and null once that call has ended.

/** How long an operation stays unheard after it settles. */
export const UNHEARD_MS = 24 * 60 * 60 * 1000;

/** What a call is about to do. */
export interface Attempt extends Scope {
  id: string;
  fingerprint: string;
  /** Who first asked for the operation. */
  caller?: string;
  /** By transaction. */
  payments: Payment[][];
  payees: string[];
  handsOver?: true;
  run?: RunId;
}

export interface Unheard {
  id: string;
  heartbeat: number | null;
}

/** An operation's status, as a result showed it. */
export interface Shown {
  operationId: string;
  status: string;
}

const FINAL: readonly string[] = ["confirmed", "failed", "expired", "not_sent"] satisfies OperationState[];
export const isFinal = (status: string): boolean => FINAL.includes(status);

export const paymentKey = ({ to, token, amount }: Payment): string => `${to ?? ""} ${token} ${amount}`;

/** Among the unheard operations that pass `test`, those with the attempt's arguments or any of its payments. */
export async function findTwins(query: Query, attempt: Attempt, test: (one: Unheard) => boolean): Promise<Unheard[]> {
  const all = await query<Unheard & { fingerprint: string }>(
    "SELECT id, heartbeat, fingerprint FROM operations WHERE scope = ? AND unheard = 1 AND recency > ?",
    scopeKey(attempt),
    now() - UNHEARD_MS,
  );
  const others = all.filter((one) => one.id !== attempt.id && test(one));
  if (others.length === 0) return [];
  // An equal call counts even if it pays nobody.
  const equal = others.filter(({ fingerprint }) => fingerprint === attempt.fingerprint).map(({ id }) => id);
  const live = await queryIn<{ id: string }>(
    query,
    `SELECT DISTINCT t.operation_id AS id FROM transactions t WHERE ${IS_LIVE} AND t.operation_id IN`,
    [],
    equal,
  );
  const ids = others.map(({ id }) => id);
  const orders = await queryIn<{ record: string }>(query, "SELECT record FROM orders WHERE id IN", [], ids);
  const paid = await queryIn<{ id: string; recipient: string | null; token: string; amount: string }>(
    query,
    `SELECT p.operation_id AS id, p.recipient, p.token, p.amount FROM payments p ${WITH_TRANSACTION}
     WHERE ${IS_LIVE} AND p.operation_id IN`,
    [],
    ids,
  );
  const wanted = new Set(attempt.payments.flat().map(paymentKey));
  const same = paid.filter((row) => wanted.has(paymentKey({ ...row, to: row.recipient ?? undefined })));
  const placed = orders
    .map(({ record }): Order => JSON.parse(record))
    .filter(({ id, payments = [] }) => equal.includes(id) || payments.some((one) => wanted.has(paymentKey(one))));
  const twins = new Set([...live, ...placed, ...same].map(({ id }) => id));
  return others.filter(({ id }) => twins.has(id));
}

export async function setHeartbeat(query: Query, id: string, time: number | null): Promise<void> {
  await query("UPDATE operations SET heartbeat = ? WHERE id = ?", time, id);
}

/** A call that has been taken for ended stays so. */
export async function renewHeartbeats(query: Query, ids: string[]): Promise<void> {
  await queryIn(query, "UPDATE operations SET heartbeat = ? WHERE heartbeat IS NOT NULL AND id IN", [now()], ids);
}

/** The unheard operations whose present outcome was shown. One that has been taken up again since is not. */
export async function newlyHeard(query: Query, shown: Shown[]): Promise<Operation[]> {
  const heard: Operation[] = [];
  for (const { operationId, status } of shown) {
    const operation = await readOperation(query, operationId);
    // A signing tool reports `not_sent` as `expired`.
    const isShown = operation?.state === status || (operation?.state === "not_sent" && status === "expired");
    if (operation?.unheard && isShown) heard.push(operation);
  }
  return heard;
}

/** Not a new revision: the operation is over, and its time stays that of its outcome. */
export async function markHeard(query: Query, operation: Operation, heardAt: number): Promise<void> {
  const record = JSON.stringify({ ...operation, unheard: undefined, heardAt });
  await query("UPDATE operations SET unheard = NULL, heartbeat = NULL, record = ? WHERE id = ?", record, operation.id);
}
