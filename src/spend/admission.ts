import { randomBytes } from "node:crypto";
import { formatSol, sum } from "../core/amounts.ts";
import { now } from "../core/clock.ts";
import { PurserError } from "../core/errors.ts";
import type { Network } from "../core/networks.ts";
import { isWithin, termsOf } from "./approval/terms.ts";
import { showChanges } from "./effects/display.ts";
import type { History } from "./journal/history.ts";
import type { Admitted, Entry } from "./journal/journal.ts";
import {
  APPROVAL_LIFE_MS,
  type Approval,
  closedApproval,
  isOpenRequest,
  type Operation,
  type Sheet,
  type Terms,
  type TransactionRecord,
} from "./journal/records.ts";
import type { Survey } from "./journal/siblings.ts";
import type { Attempt } from "./journal/unheard.ts";
import { SignatureNeeded } from "./message.ts";
import { openRun, placeOrder } from "./orders/admit.ts";
import type { Bounds } from "./orders/draft.ts";
import { pricesOf } from "./policy/dollars.ts";
import type { Facts } from "./policy/facts.ts";
import { isRefused, judge } from "./policy/judge.ts";
import type { Policy } from "./policy/load-policy.ts";
import { areAmong, type Reason } from "./policy/reasons.ts";
import { wordReason, wordReasons } from "./policy/word-reason.ts";
import { costsOf, type Proposal } from "./proposal.ts";
import { brief } from "./report.ts";

/** An operation that is about to be judged: new, approved, or partly done. */
export interface Candidate extends Entry {
  proposal: Proposal;
  facts: Facts;
  policy: Policy;
  /** The arguments that it was planned from. */
  given?: Record<string, unknown>;
  /** What its plan read of other operations. */
  surveys: Survey[];
  /** Of the order that it places: what each run is held to, if the owner is asked. */
  bounds?: Bounds;
  /** Of the plan's `message`, once it has been allowed and signed. */
  messageSignature?: string;
}

export const newId = (): string => randomBytes(8).toString("hex");

export function approvedTerms(operation: Operation): Terms | undefined {
  return operation.state === "approved" && isOpenRequest(operation) ? operation.approval?.terms : undefined;
}

export function attemptOf(
  { id, cluster, wallet, fingerprint, caller, run }: Operation,
  { payments, payees, handsOver }: Facts,
): Attempt {
  return { id, cluster, wallet, fingerprint, caller, payments, payees, handsOver, run };
}

export function policyRefusal(reasons: Reason[], network: Network): PurserError {
  const remedy = "Only the owner can change policy.json; do not split the payment to get round it.";
  return new PurserError("POLICY_REFUSED", wordReasons(reasons, network).join(" "), remedy);
}

export function previewOf({ fee, changes, wallet }: Proposal): NonNullable<Operation["preview"]> {
  return { fee: formatSol(fee), changes: brief(changes, wallet) };
}

/** An approval that no caller is waiting on stays whole until something is signed, in case this server stops first. */
function usedApproval({ state, approval }: Operation): Approval | undefined {
  if (state === "awaiting") return undefined;
  return state === "approved" && approval?.isCarriedOut ? approval : closedApproval(approval);
}

function goAhead({ operation, transactions, proposal, facts, messageSignature, bounds }: Candidate): Admitted {
  const { display, wallet, plan } = proposal;
  if (plan.order && bounds) return placeOrder(operation, plan.order, bounds);
  if (plan.message && !messageSignature) throw new SignatureNeeded(plan.message);
  const reserved = proposal.steps.map(
    (step, index): TransactionRecord => ({
      operationId: operation.id,
      position: transactions.length + index,
      state: "reserved",
      items: step.items,
      paidTo: proposal.plan.steps[index]?.paidTo,
      wallet,
      feePayer: step.feePayer,
      programs: step.programs,
      fee: formatSol(step.fee),
      changes: showChanges(display, step.changes),
      costs: costsOf(step, proposal),
      prices: facts.prices && pricesOf(costsOf(step, proposal), facts.prices),
      payees: [...new Set(step.payments.map(({ owner }) => owner))],
      othersRent: step.othersRent > 0n ? formatSol(step.othersRent) : undefined,
      worstAllowed: step.worstAllowed,
      rent: step.deposits.length > 0 ? formatSol(sum(step.deposits.map(({ units }) => units))) : undefined,
      readBackWith: step.mayDiffer ? display : undefined,
      doubtsOnlyRent: (step.mayDiffer === "rent" && proposal.steps.length === 1) || undefined,
    }),
  );
  return {
    operation: {
      ...operation,
      state: plan.record || plan.message ? "confirmed" : "active",
      isChoice: plan.record && true,
      isMessage: !!plan.message || undefined,
      isUnanswered: plan.handOver && true,
      // A run has no caller to hear of it, and its order keeps it from being made again.
      unheard: !operation.run || undefined,
      continues: proposal.plan.continues || undefined,
      runStart: transactions.length,
      preview: undefined,
      error: undefined,
      approval: usedApproval(operation),
    },
    transactions: reserved,
    record: plan.record,
  };
}

/** Thrown out of the journal's lock when the owner must be asked and the sheet, which needs the node, is not made yet. */
export class SheetNeeded extends PurserError {
  constructor() {
    super("POLICY_REFUSED", "The owner must be asked.", "Repeat the call.");
  }
}

/** An approval from an earlier release kept only its sentences, so it answers the reasons that read the same. */
function wasShown({ approval, network }: Operation, reasons: Reason[]): boolean {
  // Sentences abbreviate, so two reasons may read the same. Every choice does.
  if (approval?.grounds) return areAmong(reasons, approval.grounds);
  return reasons.every(
    (reason) => reason.kind !== "owners-choice" && approval?.reasons.includes(wordReason(reason, network)),
  );
}

/** Nobody is asked about a run: the owner was asked about its order, or did not need to be. */
function admitRun(candidate: Candidate, history: History): Admitted {
  const { operation, policy, facts } = candidate;
  const order = openRun(history.order, operation, facts);
  const reasons = judge(policy, facts, history);
  if (reasons.length > 0) throw policyRefusal(reasons, operation.network);
  return { ...goAhead(candidate), order };
}

/** Runs inside the journal's lock: the operation goes ahead with its budget reserved, waits for the owner, or is refused. */
export function admit(candidate: Candidate, history: History, sheet: Sheet | undefined): Admitted {
  const { operation, proposal, policy, facts, given } = candidate;
  if (operation.run) return admitRun(candidate, history);
  const reasons = judge(policy, facts, history);
  if (isRefused(policy, reasons)) throw policyRefusal(reasons, operation.network);
  // With no caller, the approval is all that asks for the payment, so it binds even where the policy would allow more.
  // So does that of an order, whose runs it will let past the policy.
  const needsApproval = operation.state === "approved" && (operation.approval?.isCarriedOut || !!proposal.plan.order);
  if (reasons.length === 0 && !needsApproval) return goAhead(candidate);
  const [terms, approved] = [termsOf(proposal), approvedTerms(operation)];
  if (approved && wasShown(operation, reasons) && isWithin(terms, approved)) return goAhead(candidate);

  if (!sheet) throw new SheetNeeded();
  if (approved) reasons.unshift({ kind: "changed-since-approval" });
  const approval = {
    id: newId(),
    reasons: wordReasons(reasons, operation.network),
    grounds: reasons,
    terms,
    facts,
    // A seller's reply and a message's signature are not stored, so no server may get one with no call to receive it.
    call: proposal.plan.handOver || proposal.plan.message ? undefined : given,
    sheet,
    expiresAt: now() + APPROVAL_LIFE_MS,
  };
  return {
    operation: { ...operation, state: "awaiting", approval, error: undefined, preview: previewOf(proposal) },
    transactions: [],
  };
}
