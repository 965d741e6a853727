import { now } from "../../core/clock.ts";
import type { Query } from "./database.ts";
import { type Operation, scopeKey } from "./records.ts";
import { readOperation, records } from "./rows.ts";
import { type Attempt, UNHEARD_MS } from "./unheard.ts";

// A seller can take a payment and its reply be lost. The caller then hears "confirmed", and still lacks what it
// wanted, so it is likely to ask again.

/** Not a new revision: how the payment stands has not changed. */
export async function markAnswered(query: Query, id: string): Promise<void> {
  const operation = await readOperation(query, id);
  if (!operation) return;
  const record = JSON.stringify({ ...operation, isUnanswered: undefined });
  await query("UPDATE operations SET record = ? WHERE id = ?", record, id);
}

/** While the last equal payment is unheard, its reply may yet come, and the rules for unheard operations apply. */
export async function findUnanswered(query: Query, attempt: Attempt): Promise<string | undefined> {
  const sql = `SELECT record FROM operations WHERE scope = ? AND fingerprint = ? AND state = 'confirmed'
    ORDER BY recency DESC LIMIT 1`;
  const [last] = await records<Operation>(query, sql, scopeKey(attempt), attempt.fingerprint);
  return last?.isUnanswered && !last.unheard && now() < last.updatedAt + UNHEARD_MS ? last.id : undefined;
}
