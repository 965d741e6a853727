import { now } from "../../core/clock.ts";
import { pause, timeLeft } from "../../core/deadline.ts";
import type { Journal } from "../journal/journal.ts";
import { getRecord, putRecord, SWITCHES } from "../journal/owner-records.ts";
import type { Operation } from "../journal/records.ts";
import { readOperation } from "../journal/rows.ts";
import type { SpendCall } from "../spend-call.ts";

/** The rest of the wait is for rebuilding and sending after a late "yes". */
export const SHARE_OF_WAIT = 0.8;
const POLL_MS = 200;

/** Tells every server that the owner has a page open in another process, for this long from now. */
export function noteWatching(journal: Journal, forMs: number): Promise<void> {
  return journal.write((query) => putRecord(query, { collection: SWITCHES, key: "watching", value: now() + forMs }));
}

async function isWatching({ services: { owner, journal } }: SpendCall): Promise<boolean> {
  if (owner.pageState() !== "closed") return true;
  return now() < ((await journal.read((query) => getRecord<number>(query, SWITCHES, "watching"))) ?? 0);
}

/** Waits while the owner has a page open and the call has time. Resolves to whether the request has changed. */
export async function awaitDecision(call: SpendCall, { id, revision }: Operation): Promise<boolean> {
  const { context, services } = call;
  call.waitsUntil ??= performance.now() + timeLeft(context) * SHARE_OF_WAIT;
  if (await isWatching(call)) context.caller.progress?.("Waiting for the owner");
  for (; performance.now() < call.waitsUntil && (await isWatching(call)); await pause(POLL_MS, context)) {
    if ((await services.journal.read((query) => readOperation(query, id)))?.revision !== revision) return true;
  }
  return false;
}
