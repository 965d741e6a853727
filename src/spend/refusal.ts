import { messageOf, PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import { mayPass, refused } from "./approval/close-request.ts";
import type { Journal } from "./journal/journal.ts";
import type { Operation } from "./journal/records.ts";
import { isNewObstacle } from "./orders/order.ts";
import { readOrder } from "./orders/store.ts";
import { newOperation } from "./propose.ts";
import type { SpendCall } from "./spend-call.ts";

const STILL_APPROVED = "The owner's approval stands, and a server may still carry it out: do not pay another way.";

/** Stores why a server could not read an approved call. It stays approved: another server may have its file. */
export async function noteObstacle(journal: Journal, operation: Operation, error: PurserError): Promise<void> {
  const cause = `${error.code}: ${error.message}`;
  if (!operation.approval || operation.error === cause) return;
  await journal.amendRequest(operation.id, operation.approval.id, (latest) => ({ ...latest, error: cause }), [
    "approved",
  ]);
}

/** A run is tried again and again, so the log gets only its first refusal of each kind. */
async function isWorthLogging({ identity: { run }, services }: SpendCall, error: PurserError): Promise<boolean> {
  if (!run) return true;
  if (mayPass(error)) return false;
  const order = await services.journal.read((query) => readOrder(query, run.orderId)).catch(() => undefined);
  return isNewObstacle(order, run, error.code);
}

/** Stores why a call sent nothing, on the request that it took up or else as a line of its own. Gives the error to tell. */
export async function noteRefusal(call: SpendCall, thrown: unknown): Promise<unknown> {
  const error =
    thrown instanceof PurserError ? thrown : new PurserError("INTERNAL", cleanText(messageOf(thrown), 300), "");
  const { open, services, identity } = call;
  const isOver = !mayPass(error);
  const cause = `${error.code}: ${error.message}`;
  const amend = (latest: Operation): Operation => (isOver ? refused(latest, error) : { ...latest, error: cause });
  const amended =
    open?.state === "approved" && open.approval
      ? await services.journal.amendRequest(open.id, open.approval.id, amend, ["approved"]).catch(() => open)
      : undefined;
  if (amended?.state === "approved")
    return new PurserError(error.code, error.message, `${error.remedy} ${STILL_APPROVED}`);
  if (!amended && !identity.carriesOut && !call.soFar && error === thrown && (await isWorthLogging(call, error)))
    await services.journal
      .recordRefusal({ ...newOperation(call), summary: call.summary, error: cause })
      .catch(() => {});
  return thrown;
}
