import { whileRunning, within } from "../core/deadline.ts";
import { messageOf, PurserError } from "../core/errors.ts";
import { traced } from "../core/trace.ts";
import { cleanText, visibleLine } from "../core/untrusted.ts";
import type { Candidate } from "./admission.ts";
import { Forgotten } from "./journal/errors.ts";
import type { Entry } from "./journal/journal.ts";
import { Dispatch } from "./landing/dispatch.ts";
import { watchOwn } from "./landing/watch.ts";
import type { Outcome } from "./outcome.ts";
import { outcomeOf } from "./report.ts";
import type { SpendCall } from "./spend-call.ts";

export function stoppedEarly(outcome: Outcome, error: unknown, what = "Sending stopped early"): Outcome {
  // Our own errors have a stranger's words in marks already, which cleaning would take off.
  const told = error instanceof PurserError ? visibleLine(error.message) : cleanText(messageOf(error), 200);
  const cause = `${what}: ${told.replace(/\.?$/, ".")}`;
  return { ...outcome, message: [cause, outcome.message].filter(Boolean).join(" ") };
}

/** A reply counts only while its call can still pass it on. */
async function awaitReply({ services, context }: SpendCall, dispatch: Dispatch, id: string): Promise<void> {
  await within(dispatch.finished, context).catch(() => {});
  if (!context.signal.aborted && !dispatch.error) services.delivery.holdReply(id);
}

/**
 * Has the reserved transactions signed and sent, and waits for their outcome for as long as the call may.
 * Gives nothing when a stage has landed and the call can go on to the next.
 */
export async function send(call: SpendCall, admitted: Entry, candidate: Candidate): Promise<Outcome | undefined> {
  const { services, context } = call;
  const { id, continues, runStart } = admitted.operation;
  const entry = { ...admitted, transactions: [...candidate.transactions, ...admitted.transactions] };
  async function run(cancel: AbortSignal): Promise<Outcome> {
    const dispatch = new Dispatch(services, admitted, candidate.proposal, cancel);
    services.adopt(dispatch);
    const landed = outcomeOf(await traced("spend.confirm", () => watchOwn(services, entry, dispatch, context)));
    // The chain may show the transaction before the one who sent it has replied.
    if (candidate.proposal.plan.handOver) await awaitReply(call, dispatch, id);
    const outcome = { ...landed, details: { ...landed.details, ...dispatch.reply } };
    if (dispatch.error instanceof Forgotten)
      return { ...outcome, message: `${dispatch.error.message} ${dispatch.error.remedy}` };
    const what = candidate.proposal.plan.handOver && "The payment got no good reply";
    return dispatch.error ? stoppedEarly(outcome, dispatch.error, what) : outcome;
  }
  // A transport may abort a request's signal once it has been answered, and a `pending` run must go on.
  const outcome = await services.delivery.whileCalling(id, context, () => whileRunning(context.caller.signal, run));
  const hasLanded = outcome.transactions.slice(runStart).every(({ state }) => state === "confirmed");
  if (!continues || !hasLanded || outcome.status !== "expired" || context.signal.aborted) return outcome;
  call.soFar = outcome;
  return undefined;
}
