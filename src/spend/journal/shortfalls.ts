import { insertRows } from "./bulk.ts";
import type { Query } from "./database.ts";
import { type Operation, scopeKey, type TransactionRecord } from "./records.ts";

/** A trade that landed worse than it was simulated. It is kept here until the owner has seen it. */
export interface Shortfall {
  operationId: string;
  position: number;
  /** Whole tokens, by `SOL` or mint. */
  missing: Record<string, string>;
}

export async function noteShortfalls(query: Query, scope: string, landed: TransactionRecord[]): Promise<void> {
  const rows = landed.flatMap(({ operationId, position, missing }) =>
    missing ? [[scope, operationId, position, JSON.stringify(missing)]] : [],
  );
  await insertRows(query, "shortfalls (scope, operation_id, position, missing)", rows, "ON CONFLICT DO NOTHING");
}

/** Of every wallet, unless a scope is given. */
export async function unseenShortfalls(query: Query, scope?: string): Promise<Shortfall[]> {
  const where = scope ? "WHERE scope = ?" : "";
  const sql = `SELECT operation_id AS "operationId", position, missing FROM shortfalls ${where} ORDER BY 1, 2`;
  const rows = await query<{ operationId: string; position: number; missing: string }>(sql, ...(scope ? [scope] : []));
  return rows.map(({ operationId, position, missing }) => ({ operationId, position, missing: JSON.parse(missing) }));
}

export async function markShortfallSeen(query: Query, operationId: string, position: number): Promise<void> {
  await query("DELETE FROM shortfalls WHERE operation_id = ? AND position = ?", operationId, position);
}

/** Only a "yes" to a request that showed a shortfall clears it: after a "no", later trades must not go unasked. */
export async function clearShortfallsShown(query: Query, request: Operation): Promise<void> {
  if (request.state !== "approved") return;
  const sql = "DELETE FROM shortfalls WHERE scope = ? AND operation_id = ? AND position = ?";
  for (const reason of request.approval?.grounds ?? []) {
    if (reason.kind === "earlier-shortfall")
      await query(sql, scopeKey(request), reason.shortfall.operationId, reason.shortfall.position);
  }
}
