import { hold } from "./budget.ts";
import type { Query } from "./database.ts";
import { Paused, readPause } from "./pause.ts";
import { type PendingTransaction, scopeKey, type TransactionRecord } from "./records.ts";
import { readOperation, readTransaction, records, saveTransactions } from "./rows.ts";
import { noteShortfalls } from "./shortfalls.ts";

// A transaction's record, from its signature on.

export type Recording = "recorded" | "released" | "signature-taken" | Paused;

export async function recordSigned(
  query: Query,
  cluster: string,
  record: PendingTransaction,
  wire: string | null,
): Promise<Recording> {
  if ((await readTransaction(query, record))?.state !== "reserved") return "released";
  const pause = await readPause(query);
  if (pause) return new Paused(pause);
  const twins = await query(
    `SELECT position FROM transactions WHERE cluster = ? AND signature = ?
     UNION ALL SELECT position FROM transactions WHERE cluster = ? AND own_signature = ?`,
    cluster,
    record.signature,
    cluster,
    record.ownSignature ?? null,
  );
  if (twins.length > 0) return "signature-taken";
  await saveTransactions(query, cluster, [record], wire);
  return "recorded";
}

export async function readWire(
  query: Query,
  { operationId, position }: TransactionRecord,
): Promise<string | undefined> {
  const sql = "SELECT wire FROM transactions WHERE operation_id = ? AND position = ?";
  return (await query<{ wire: string | null }>(sql, operationId, position))[0]?.wire ?? undefined;
}

export const pendingTransactions = (query: Query, cluster: string): Promise<PendingTransaction[]> =>
  records(query, "SELECT record FROM transactions WHERE cluster = ? AND state = 'pending'", cluster);

export async function progressOf(query: Query, id: string): Promise<{ open: number; all: number }> {
  const rows = await query<{ state: string }>("SELECT state FROM transactions WHERE operation_id = ?", id);
  return { open: rows.filter(({ state }) => state === "reserved" || state === "pending").length, all: rows.length };
}

export async function correct(query: Query, record: TransactionRecord): Promise<void> {
  const operation = await readOperation(query, record.operationId);
  if (!operation || (await readTransaction(query, record))?.state !== "confirmed") return;
  await saveTransactions(query, operation.cluster, [record]);
  await hold(query, operation, [record]);
  await noteShortfalls(query, scopeKey(operation), [record]);
}
