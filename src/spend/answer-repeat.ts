import { now } from "../core/clock.ts";
import type { Operation } from "./journal/records.ts";
import { watch } from "./landing/watch.ts";
import type { Outcome } from "./outcome.ts";
import { outcomeOf } from "./report.ts";
import type { SpendCall } from "./spend-call.ts";

/** Waits for the earlier operation and gives its outcome. Gives nothing if it ends with work left for this call. */
export async function answerRepeat(call: SpendCall, earlier: Operation): Promise<Outcome | undefined> {
  const entry = await watch(call.services, earlier.id, call.context);
  const { state, partlyDone, approval } = entry.operation;
  const isNewAttempt = state === "expired" || state === "not_sent" || (state === "failed" && partlyDone);
  if ((isNewAttempt && !call.context.signal.aborted) || state === "awaiting" || state === "approved") return undefined;
  const outcome = outcomeOf(entry);
  if (state === "declined") return { ...outcome, duplicate: approval?.id === call.askedAbout ? undefined : true };
  // The first answer about an approved operation is its outcome, whichever server carried it out.
  // A call with no key that comes after the approval's life may mean a new payment, and must learn that it made none.
  const isExpected = call.identity.idempotencyKey !== undefined || now() < (approval?.expiresAt ?? 0);
  if (approval?.isCarriedOut && entry.operation.unheard && isExpected) return outcome;
  const onPurpose = call.identity.happensOnce ? "" : " To do it again on purpose, pass a new idempotencyKey.";
  const again = `This repeats an earlier call, so nothing new was sent.${onPurpose}`;
  return {
    ...outcome,
    duplicate: true,
    message: [outcome.message, state === "active" ? undefined : again].filter(Boolean).join(" "),
  };
}
