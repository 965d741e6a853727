import { createHash } from "node:crypto";
import { now } from "../../core/clock.ts";
import { redactValues } from "../../core/secrets.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import { insertRows } from "./bulk.ts";
import type { Query } from "./database.ts";
import { chainSignature, lapsesAt, type Operation, scopeKey, type TransactionRecord } from "./records.ts";

/** Only free text is redacted: a secret that happens to spell a state must not change what a record means. */
function toJson(operation: Operation): string {
  const { summary, warnings, details, error, idempotencyKey, caller, approval } = operation;
  return JSON.stringify({
    ...operation,
    ...redactValues({ summary, warnings, details, error, idempotencyKey, caller }),
    approval: approval?.call ? { ...approval, call: redactValues(approval.call) } : approval,
  });
}

export async function records<T>(query: Query, sql: string, ...values: SqlValue[]): Promise<T[]> {
  return (await query<{ record: string }>(sql, ...values)).map(({ record }) => JSON.parse(record));
}

export async function readOperation(query: Query, id: string): Promise<Operation | undefined> {
  return (await records<Operation>(query, "SELECT record FROM operations WHERE id = ?", id))[0];
}

export function readTransactions(query: Query, operationId: string): Promise<TransactionRecord[]> {
  return records(query, "SELECT record FROM transactions WHERE operation_id = ? ORDER BY position", operationId);
}

export async function readTransaction(
  query: Query,
  { operationId, position }: TransactionRecord,
): Promise<TransactionRecord | undefined> {
  const sql = "SELECT record FROM transactions WHERE operation_id = ? AND position = ?";
  return (await records<TransactionRecord>(query, sql, operationId, position))[0];
}

/** Keys are hashed: they are a caller's free text, and only ever compared. */
export const hashKey = (key: string): string => createHash("sha256").update(key).digest("base64url");

/** Stores the next revision of an operation, and returns it. */
export async function saveOperation(query: Query, changed: Operation): Promise<Operation> {
  const operation = { ...changed, revision: changed.revision + 1, updatedAt: now() };
  const { id, cluster, state, idempotencyKey, fingerprint, updatedAt } = operation;
  // A refusal is only a line in the log: it claims no key, and nothing can repeat it.
  const isRefusal = state === "refused";
  await query(
    `INSERT INTO operations (id, cluster, scope, tool, key_hash, fingerprint, state, recency, unheard, created_at, lapses_at, record)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE
     SET state = excluded.state, recency = excluded.recency, unheard = excluded.unheard,
         lapses_at = excluded.lapses_at, record = excluded.record`,
    id,
    cluster,
    scopeKey(operation),
    operation.tool,
    isRefusal || idempotencyKey === undefined ? null : hashKey(idempotencyKey),
    isRefusal ? null : fingerprint,
    state,
    state === "active" ? Number.MAX_SAFE_INTEGER : updatedAt,
    operation.unheard ? 1 : null,
    operation.createdAt,
    lapsesAt(operation) ?? null,
    toJson(operation),
  );
  return operation;
}

/** The signed bytes, `wire`, are kept only while they may still need sending. */
export async function saveTransactions(
  query: Query,
  cluster: string,
  transactions: TransactionRecord[],
  wire: string | null = null,
): Promise<void> {
  const rows = transactions.map((record) => {
    const { operationId, position, state, ownSignature = null } = record;
    return [
      operationId,
      position,
      cluster,
      state,
      chainSignature(record) ?? null,
      ownSignature,
      wire,
      JSON.stringify(record),
    ];
  });
  await insertRows(
    query,
    "transactions (operation_id, position, cluster, state, signature, own_signature, wire, record)",
    rows,
    `ON CONFLICT (operation_id, position) DO UPDATE
     SET state = excluded.state, signature = excluded.signature, own_signature = excluded.own_signature,
       wire = excluded.wire, record = excluded.record`,
  );
}
