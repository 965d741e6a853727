import { notify } from "../../core/notify.ts";
import type { Operation } from "../journal/records.ts";
import type { SpendServices } from "../spend-call.ts";

/** Tells the owner's webhook that a request waits, once unless that fails. Resolves to whether the request has changed. */
export async function announce({ journal, settings }: SpendServices, operation: Operation): Promise<boolean> {
  const { id, approval, network, wallet, tool, caller, summary } = operation;
  if (!settings.notifyUrl || !approval || approval.isAnnounced) return false;
  const isTaken = await notify(settings.notifyUrl, {
    event: "request.waiting",
    text: `Purser: a request on ${network} waits for you. Decide in the console, or run: purser approve ${id}`,
    operationId: id,
    ...{ network, wallet, tool, caller, summary },
    expiresAt: new Date(approval.expiresAt).toISOString(),
  });
  if (!isTaken) return false;
  await journal.amendRequest(id, approval.id, (latest) => ({
    ...latest,
    approval: { ...approval, ...latest.approval, isAnnounced: true },
  }));
  return true;
}
