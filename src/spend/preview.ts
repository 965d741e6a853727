import { attemptOf, previewOf } from "./admission.ts";
import { readPause } from "./journal/pause.ts";
import { answers } from "./journal/repeats.ts";
import type { Outcome } from "./outcome.ts";
import { isRefused, judge } from "./policy/judge.ts";
import { wordReasons } from "./policy/word-reason.ts";
import { propose } from "./propose.ts";
import { reportOf } from "./report.ts";
import type { SpendCall } from "./spend-call.ts";

/** A dry run: the call is planned, simulated and judged, and nothing is stored. */
export async function preview(call: SpendCall): Promise<Outcome> {
  const { services, identity, cluster } = call;
  const earlier = await services.journal.findEarlier(identity);
  const repeated = earlier.repeated && answers(earlier.repeated, identity) ? earlier.repeated : undefined;
  const candidate = await propose(call, repeated ? {} : earlier);
  const { id, summary, details, warnings } = candidate.operation;
  const history = await services.journal.history({
    ...attemptOf(candidate.operation, candidate.facts),
    id: repeated?.id ?? id,
  });
  const reasons = judge(candidate.policy, candidate.facts, history);
  const verdict = isRefused(candidate.policy, reasons) ? "be refused" : "need the owner's approval";
  const notes = [
    ...((await services.journal.read(readPause))
      ? ["The real call would be refused: the owner has paused signing."]
      : []),
    ...(repeated ? [`The real call would only repeat operation ${repeated.id}.`] : []),
    ...(reasons.length > 0
      ? [`The real call would ${verdict}. ${wordReasons(reasons, cluster.network).join(" ")}`]
      : []),
  ];
  return {
    status: "preview",
    operationId: id,
    wallet: identity.wallet,
    summary,
    message: "Simulated only; nothing was signed.",
    details,
    warnings: [...warnings, ...notes],
    transactions: reportOf(candidate).transactions,
    ...previewOf(candidate.proposal),
  };
}
