import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import type { RunId } from "../orders/order.ts";
import type { Query } from "./database.ts";
import { hasActed, isOpenRequest, type Operation, type Scope, scopeKey } from "./records.ts";
import { hashKey, readOperation, records } from "./rows.ts";
import { UNHEARD_MS } from "./unheard.ts";

const REPEAT_WINDOW_MS = 2 * 60 * 1000;

/** What tells one call from another. */
export interface CallIdentity extends Scope {
  fingerprint: string;
  idempotencyKey?: string;
  /** A confirmed operation answers it for ever, whatever its key. */
  happensOnce?: boolean;
  /** In place of a caller's call: the approved operation that a server carries out by itself. */
  carriesOut?: string;
  run?: RunId;
}

export interface Earlier {
  /** The operation that this call repeats or carries on, if it is not a new one. */
  repeated?: Operation;
  /** The latest equal operation that is confirmed or unsettled. */
  equal?: Operation;
  /** When the last equal operation that did anything began, if it was left partly done. */
  unfinishedSince?: number;
  /** Equal operations that have expired since one last landed. */
  expired?: Operation[];
}

/** Whether an operation's outcome also answers an equal call made now. */
export function answers(operation: Operation, call: CallIdentity): boolean {
  const keyed = call.idempotencyKey !== undefined;
  const { state, updatedAt, partlyDone, approval, unheard, heardAt = updatedAt } = operation;
  const isRecent = now() < (unheard ? updatedAt + UNHEARD_MS : heardAt + REPEAT_WINDOW_MS);
  // A choice may have been changed since, so making it again is no repeat.
  if (state === "confirmed") return keyed || (isRecent && (!operation.isChoice || !!unheard)) || !!call.happensOnce;
  // A "no" stands for as long as a "yes" would have, so that the model cannot simply ask again.
  if (state === "declined") return (keyed && !partlyDone) || now() < (approval?.expiresAt ?? 0);
  // A caller that was told to repeat for the outcome hears of a failure once, before any new attempt.
  if (state === "failed" && approval?.isCarriedOut) return !!unheard && !partlyDone && now() < approval.expiresAt;
  return state === "active";
}

async function findByKey(query: Query, call: CallIdentity, key: string): Promise<Operation[]> {
  const sql = "SELECT record FROM operations WHERE scope = ? AND key_hash = ? ORDER BY seq DESC LIMIT 1";
  const found = await records<Operation>(query, sql, scopeKey(call), hashKey(key));
  const [latest] = found;
  if (!latest || latest.fingerprint === call.fingerprint) return found;
  const problem = `This idempotencyKey belongs to operation ${latest.id} (${latest.tool}), which had other arguments.`;
  throw new PurserError(
    "KEY_REUSED",
    problem,
    "Repeat that call exactly. A new key makes a second operation, and does not replace that one.",
  );
}

export async function findEarlier(query: Query, call: CallIdentity): Promise<Earlier> {
  if (call.carriesOut) return { repeated: await readOperation(query, call.carriesOut) };
  const { idempotencyKey, ...keyless } = call;
  const sql = "SELECT record FROM operations WHERE scope = ? AND fingerprint = ? ORDER BY recency DESC LIMIT 50";
  const equals = await records<Operation>(query, sql, scopeKey(call), call.fingerprint);
  const own = idempotencyKey === undefined ? equals : await findByKey(query, call, idempotencyKey);
  // A new key is for doing a thing again. It does not overturn a "no", or repeat what can happen only once.
  const binding = equals.filter(({ state }) => state === "declined" || call.happensOnce);
  const last = equals.find(hasActed);
  const lastLanded = equals.findIndex(({ state }) => state === "confirmed" || state === "failed");
  return {
    unfinishedSince: last?.partlyDone ? last.createdAt : undefined,
    repeated:
      own.find((operation) => operation.state !== "declined" && answers(operation, call)) ??
      binding.find((operation) => operation.state !== "declined" && answers(operation, keyless)) ??
      own.find((operation) => answers(operation, call) || isOpenRequest(operation) || operation.partlyDone) ??
      binding.find((operation) => answers(operation, keyless)),
    expired: equals.slice(0, lastLanded < 0 ? undefined : lastLanded).filter(({ state }) => state === "expired"),
    equal: equals.find(({ state }) => state === "confirmed" || state === "active"),
  };
}
