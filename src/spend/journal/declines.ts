import { now } from "../../core/clock.ts";
import { insertRows, queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { type Operation, type Scope, scopeKey } from "./records.ts";

/** How long a "no" covers other payments to the same recipients. */
export const DECLINED_MS = 24 * 60 * 60 * 1000;

/** A "no" marks the operation's recipients, and a "yes" clears them. */
export async function noteDecision(query: Query, operation: Operation): Promise<void> {
  const { state, approval, updatedAt } = operation;
  const scope = scopeKey(operation);
  const recipients = [...new Set(Object.keys(approval?.terms?.payments ?? {}).map((key) => key.split(" ")[0] ?? ""))];
  if (state === "approved")
    await queryIn(query, "DELETE FROM declines WHERE scope = ? AND recipient IN", [scope], recipients);
  if (state !== "declined") return;
  await insertRows(
    query,
    "declines (scope, recipient, time)",
    recipients.map((recipient) => [scope, recipient, updatedAt]),
    "ON CONFLICT (scope, recipient) DO UPDATE SET time = excluded.time",
  );
}

/** Those of these addresses that the owner has lately declined to pay. */
export async function findDeclined(query: Query, scope: Scope, addresses: string[]): Promise<string[]> {
  const sql = "SELECT recipient FROM declines WHERE scope = ? AND time > ? AND recipient IN";
  const rows = await queryIn<{ recipient: string }>(query, sql, [scopeKey(scope), now() - DECLINED_MS], addresses);
  return rows.map(({ recipient }) => recipient).sort();
}
