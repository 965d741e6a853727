import type { ServiceCall } from "../../core/services.ts";
import { attemptOf, newId, policyRefusal } from "../admission.ts";
import type { Journal } from "../journal/journal.ts";
import { isOpenRequest, type Operation } from "../journal/records.ts";
import { isRefused, judge } from "../policy/judge.ts";
import type { Policy } from "../policy/load-policy.ts";
import { withPrices } from "../policy/pricing.ts";
import { areAmong, type Reason } from "../policy/reasons.ts";
import { wordReasons } from "../policy/word-reason.ts";
import { refused } from "./close-request.ts";

/**
 * Judges a waiting request again, against the policy and the totals as they are now, and gives it as it then stands.
 * A new reason makes it a new request, so that a decision made on the old one does not count. Prices are
 * looked up again only with a `call`.
 */
export async function review(
  journal: Journal,
  policy: Policy,
  operation: Operation,
  call?: ServiceCall,
): Promise<Operation> {
  const { id, state, approval, network } = operation;
  // A request from an earlier release has no facts. Like any other, it is judged again before it is signed.
  if (state !== "awaiting" || !approval?.facts || !isOpenRequest(operation)) return operation;
  const { grounds: shown = [] } = approval;
  const facts = call ? await withPrices({ call, journal, policy, payer: operation }, approval.facts) : approval.facts;
  const fresh = judge(policy, facts, await journal.history(attemptOf(operation, facts)));
  const grounds: Reason[] = [
    ...shown.filter(({ kind }) => kind === "changed-since-approval"),
    ...(fresh.length > 0 ? fresh : [{ kind: "now-allowed" } as const]),
  ];
  const isOver = isRefused(policy, fresh);
  if (!isOver && JSON.stringify(grounds) === JSON.stringify(shown)) return operation;

  const renewal = areAmong(fresh, shown)
    ? {}
    : { id: newId(), tickets: undefined, hostFailed: undefined, isAnnounced: undefined };
  const amended = await journal.amendRequest(id, approval.id, (latest) =>
    isOver
      ? refused(latest, policyRefusal(fresh, network))
      : {
          ...latest,
          approval: {
            ...approval,
            ...latest.approval,
            ...renewal,
            facts,
            grounds,
            reasons: wordReasons(grounds, network),
          },
        },
  );
  return amended ?? (await journal.entry(id))?.operation ?? operation;
}

/** Whether a request that waited would now go ahead unasked. */
export const isNowAllowed = ({ approval }: Operation): boolean =>
  !!approval?.grounds?.some(({ kind }) => kind === "now-allowed");
