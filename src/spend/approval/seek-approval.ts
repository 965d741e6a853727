import { traced } from "../../core/trace.ts";
import type { Operation } from "../journal/records.ts";
import type { Outcome } from "../outcome.ts";
import { outcomeOf } from "../report.ts";
import type { SpendCall } from "../spend-call.ts";
import { askHost } from "./ask-host.ts";

/** Asks through the host if it can, and then gives nothing. Otherwise it answers `needs_approval`. */
export async function seekApproval(call: SpendCall, operation: Operation): Promise<Outcome | undefined> {
  const { journal, settings, showToOwner } = call.services;
  const { approval, id } = operation;
  const { host } = call.context.caller;
  if (approval && host && settings.approval === "auto" && !approval.hostFailed && call.askedAbout !== approval.id) {
    call.askedAbout = approval.id;
    await traced("spend.approval", () => askHost(journal, operation, approval, host, call.context));
    return undefined;
  }
  const where = (await showToOwner(operation))
    ? "on the page that has opened in their browser, or by running"
    : "by running";
  const outcome = outcomeOf({ operation, transactions: (await journal.entry(id))?.transactions ?? [] });
  const next = `Only the owner can approve: ${where} \`purser approve ${id}\` in a terminal of their own. Once they have, repeat this same call.`;
  return { ...outcome, message: `${outcome.message} ${next}`, status: "needs_approval" };
}
