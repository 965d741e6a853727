import { traced } from "../../core/trace.ts";
import type { Operation } from "../journal/records.ts";
import type { Outcome } from "../outcome.ts";
import { outcomeOf } from "../report.ts";
import type { SpendCall } from "../spend-call.ts";
import { announce } from "./announce.ts";
import { askHost } from "./ask-host.ts";
import { awaitDecision } from "./await-decision.ts";
import type { PageState } from "./owner-channel.ts";

const ON_THE_PAGE: Record<PageState, string> = {
  open: "on the page that is open in their browser, or ",
  opening: "on the approval page, if their browser shows it, or ",
  closed: "",
};

/** A caller from another machine is not told this one's paths. */
function howToApprove({ services: { owner }, context }: SpendCall, id: string): string {
  const inFull = context.caller.id === undefined ? ` Without purser on the path: \`${owner.approveCommand(id)}\`.` : "";
  return `Only the owner can approve: ${ON_THE_PAGE[owner.pageState()]}by running \`purser approve ${id}\` in a terminal of their own.${inFull}`;
}

/** Asks through the host if it can, or else on the page. Gives nothing once the request has changed, and otherwise `needs_approval`. */
export async function seekApproval(call: SpendCall, operation: Operation): Promise<Outcome | undefined> {
  const { journal, settings, owner } = call.services;
  const { approval, id } = operation;
  const { host } = call.context.caller;
  call.hasAsked = true;
  if (approval && host && settings.approval === "auto" && !approval.hostFailed && call.askedAbout !== approval.id) {
    call.askedAbout = approval.id;
    call.hostSaid = await traced("spend.approval", () =>
      askHost(call.services, operation, approval, host, call.context),
    );
    return undefined;
  }
  await owner.show(operation);
  if (await announce(call.services, operation)) return undefined;
  if (!call.identity.carriesOut && (await awaitDecision(call, operation))) return undefined;
  const outcome = outcomeOf({ operation, transactions: (await journal.entry(id))?.transactions ?? [] });
  const then = approval?.call
    ? "Purser carries it out; repeat this same call for the outcome"
    : "repeat this same call";
  const next = `${howToApprove(call, id)} Once they have, ${then}.`;
  return { ...outcome, message: `${outcome.message} ${next}`, status: "needs_approval" };
}
