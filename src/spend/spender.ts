import type { Cluster } from "../chain/rpc/connection.ts";
import { now } from "../core/clock.ts";
import { timeLeft, within, withWait } from "../core/deadline.ts";
import { NothingToSign } from "../core/errors.ts";
import { traced } from "../core/trace.ts";
import { admit, attemptOf, type Candidate, SheetNeeded } from "./admission.ts";
import { answerRepeat } from "./answer-repeat.ts";
import { isNowAllowed, review } from "./approval/review.ts";
import { seekApproval } from "./approval/seek-approval.ts";
import { sheetOf } from "./approval/sheet.ts";
import { QuestionRaised } from "./caller.ts";
import type { Entry } from "./journal/journal.ts";
import { isOpenRequest, type Operation, type Sheet } from "./journal/records.ts";
import { answers } from "./journal/repeats.ts";
import { SignatureNeeded, signText } from "./message.ts";
import type { Outcome } from "./outcome.ts";
import { loadPolicy } from "./policy/store.ts";
import { preview } from "./preview.ts";
import { propose } from "./propose.ts";
import { noteRefusal } from "./refusal.ts";
import { messageSignatures, outcomeOf } from "./report.ts";
import type { SpendRequest } from "./request.ts";
import { send, stoppedEarly } from "./send.ts";
import type { CallContext, SpendCall, SpendServices } from "./spend-call.ts";

/**
 * One call on the one path to a signature:
 * plan, simulate, compare with intent, policy, approval, reserve, sign, journal, send, confirm.
 * It throws only when it has sent nothing, or to put a question to the host.
 */
export async function spend(
  services: SpendServices,
  request: SpendRequest,
  context: CallContext,
  cluster: Cluster,
): Promise<Outcome> {
  const { fingerprint, idempotencyKey, happensOnce, asked, carriesOut, run } = request;
  const scope = { cluster: cluster.genesisHash, wallet: services.signer.address };
  const identity = { ...scope, fingerprint, idempotencyKey, happensOnce, carriesOut, run };
  const call: SpendCall = { services, request, context, cluster, identity, startedAt: now(), summary: asked };
  // A note that the journal does not take in time only leaves its operation unheard, which is the safe side.
  await withWait(timeLeft(context) / 2, context.signal, (wait) => within(services.delivery.flush(), wait)).catch(() =>
    context.signal.throwIfAborted(),
  );
  if (request.dryRun) return preview(call);
  try {
    for (;;) {
      const outcome = await turn(call);
      if (outcome) return outcome;
    }
  } catch (error) {
    if (error instanceof QuestionRaised || (error instanceof NothingToSign && !call.open)) throw error;
    const told = await noteRefusal(call, error);
    if (call.soFar) return stoppedEarly(call.soFar, told);
    throw told;
  }
}

/** Only a caller's new call takes a request past the owner. One that has put it to them is bound by their answer. */
const isNewCall = ({ identity, hasAsked, context }: SpendCall): boolean =>
  !identity.carriesOut && !hasAsked && !context.caller.host?.answered;

/** Acts on what the journal holds now. Gives nothing if that has changed, so that the next turn looks again. */
async function turn(call: SpendCall): Promise<Outcome | undefined> {
  const { services, identity } = call;
  const { journal } = services;
  const earlier = await journal.findEarlier(identity);
  const { repeated } = earlier;
  const open = repeated && isOpenRequest(repeated) ? repeated : undefined;
  call.open = open;
  if (repeated && !open && identity.carriesOut && !call.soFar)
    return outcomeOf({ operation: repeated, transactions: [] });
  if (repeated && answers(repeated, identity)) return answerRepeat(call, repeated);
  if (open?.state === "awaiting") {
    const policy = await loadPolicy(services, open.network);
    const reviewed = await review(journal, policy, open, call.isPriced ? undefined : call.context);
    call.isPriced = true;
    if (reviewed.revision !== open.revision) return undefined;
    if (!isNowAllowed(open) || !isNewCall(call)) return seekApproval(call, open);
  }

  let candidate: Candidate;
  try {
    candidate = await propose(call, earlier);
  } catch (error) {
    // An equal call may have overtaken this one, and spent the very funds that are now missing.
    const latest = (await journal.findEarlier(identity)).repeated;
    if (latest && (latest.id !== repeated?.id || latest.revision !== repeated.revision)) return undefined;
    throw error;
  }
  const admitted = await traced("spend.reserve", () => judgeAndStore(call, candidate, repeated));
  if (admitted?.operation.state === "confirmed") return outcomeOf(admitted);
  return admitted?.operation.state === "active" ? send(call, admitted, candidate) : undefined;
}

async function judgeAndStore(call: SpendCall, candidate: Candidate, repeated?: Operation): Promise<Entry | undefined> {
  const { services, context, identity } = call;
  const [seen, attempt] = [{ repeated, surveys: candidate.surveys }, attemptOf(candidate.operation, candidate.facts)];
  await services.delivery.endDeadCalls(attempt, context);
  context.signal.throwIfAborted();
  let [sheet, judged]: [Sheet | undefined, Candidate] = [undefined, candidate];
  // What takes time is done outside the lock, and then all is judged again.
  for (;;) {
    try {
      const entry = await services.journal.admit(identity, seen, attempt, (history) => admit(judged, history, sheet));
      if (entry?.operation.isMessage) messageSignatures.set(entry.operation.id, judged.messageSignature);
      return entry;
    } catch (error) {
      if (error instanceof SheetNeeded) sheet = await sheetOf(context, candidate.proposal);
      else if (error instanceof SignatureNeeded)
        judged = { ...candidate, messageSignature: await signText(call, error.text) };
      else throw error;
    }
  }
}
