import { whileRunning } from "../core/deadline.ts";
import { messageOf } from "../core/errors.ts";
import { traced } from "../core/trace.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Candidate } from "./admission.ts";
import type { Entry } from "./journal/journal.ts";
import { Dispatch } from "./landing/dispatch.ts";
import { watchOwn } from "./landing/watch.ts";
import type { Outcome } from "./outcome.ts";
import { outcomeOf } from "./report.ts";
import type { SpendCall } from "./spend-call.ts";

/** Has the reserved transactions signed and sent, and waits for their outcome for as long as the call may. */
export function send({ services, context }: SpendCall, admitted: Entry, candidate: Candidate): Promise<Outcome> {
  const entry = { ...admitted, transactions: [...candidate.transactions, ...admitted.transactions] };
  async function run(cancel: AbortSignal): Promise<Outcome> {
    const dispatch = new Dispatch(services, admitted, candidate.proposal, cancel);
    services.adopt(dispatch);
    const outcome = outcomeOf(await traced("spend.confirm", () => watchOwn(services, entry, dispatch, context)));
    if (!dispatch.error) return outcome;
    const cause = `Sending stopped early: ${cleanText(messageOf(dispatch.error), 200).replace(/\.?$/, ".")}`;
    return { ...outcome, message: [cause, outcome.message].filter(Boolean).join(" ") };
  }
  // A transport may abort a request's signal once it has been answered, and a `pending` run must go on.
  return services.delivery.whileCalling(admitted.operation.id, context, () => whileRunning(context.caller.signal, run));
}
