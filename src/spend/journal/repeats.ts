import { PurserError } from "../../core/errors.ts";
import type { Query } from "./database.ts";
import { hasLapsed, type Operation, type Scope, scopeKey } from "./records.ts";
import { hashKey, records } from "./rows.ts";

export const REPEAT_WINDOW_MS = 2 * 60 * 1000;

export interface Call extends Scope {
  fingerprint: string;
  idempotencyKey?: string;
  /** Without a key too, a confirmed operation answers it for ever. */
  happensOnce?: boolean;
}

export interface Earlier {
  /** The operation that this call repeats or carries on, if it is not a new one. */
  repeated?: Operation;
  /** When an equal operation was last confirmed. */
  confirmedAt?: number;
}

/** Whether an operation's outcome also answers an equal call made now. */
export function answers(operation: Operation, call: Call): boolean {
  const keyed = call.idempotencyKey !== undefined;
  const { state, updatedAt, partlyDone, approval } = operation;
  const isRecent = Date.now() - updatedAt < REPEAT_WINDOW_MS;
  if (state === "confirmed") return keyed || isRecent || !!call.happensOnce;
  // A "no" stands for as long as a "yes" would have, so that the model cannot simply ask again.
  if (state === "declined") return (keyed && !partlyDone) || Date.now() < (approval?.expiresAt ?? 0);
  return state === "active";
}

export const awaitsUse = (operation: Operation): boolean =>
  ["awaiting", "approved"].includes(operation.state) && !hasLapsed(operation);

export async function findEarlier(query: Query, call: Call): Promise<Earlier> {
  const { fingerprint, idempotencyKey } = call;
  const keyed = idempotencyKey !== undefined;
  const latestByKey = "SELECT record FROM operations WHERE scope = ? AND idempotency_key = ? ORDER BY seq DESC LIMIT 1";
  const latestEqual =
    "SELECT record FROM operations WHERE scope = ? AND fingerprint = ? ORDER BY recency DESC LIMIT 50";
  const found = await records<Operation>(
    query,
    keyed ? latestByKey : latestEqual,
    scopeKey(call),
    keyed ? hashKey(idempotencyKey) : fingerprint,
  );

  const [latest] = found;
  if (latest && latest.fingerprint !== fingerprint) {
    const problem = `This idempotencyKey belongs to operation ${latest.id} (${latest.tool}), which had other arguments.`;
    throw new PurserError("KEY_REUSED", problem, "Repeat that call exactly, or use a new key for a new operation.");
  }
  const paid = found.filter(({ state }) => state !== "declined");
  return {
    repeated:
      paid.find((operation) => answers(operation, call)) ??
      found.find((operation) => answers(operation, call) || awaitsUse(operation) || operation.partlyDone),
    confirmedAt: found.find(({ state }) => state === "confirmed")?.updatedAt,
  };
}
