import { randomBytes } from "node:crypto";
import { formatSol } from "../core/amounts.ts";
import { now } from "../core/clock.ts";
import { PurserError } from "../core/errors.ts";
import { APPROVAL_LIFE_MS } from "./approval/decide.ts";
import { isWithin, termsOf } from "./approval/terms.ts";
import { showChanges } from "./effects/display.ts";
import type { Entry, History } from "./journal/journal.ts";
import type { Operation, Sheet, Terms, TransactionRecord } from "./journal/records.ts";
import { awaitsUse } from "./journal/repeats.ts";
import type { Survey } from "./journal/siblings.ts";
import type { Attempt } from "./journal/unheard.ts";
import { paymentsOf } from "./payments.ts";
import { isRefused, judge } from "./policy/judge.ts";
import type { Policy } from "./policy/load-policy.ts";
import { tally } from "./policy/quantity.ts";
import { areAmong, type Reason } from "./policy/reasons.ts";
import { wordReason, wordReasons } from "./policy/word-reason.ts";
import { costsOf, type Proposal } from "./proposal.ts";
import { brief } from "./report.ts";

/** An operation that is about to be judged: new, approved, or partly done. */
export interface Candidate extends Entry {
  proposal: Proposal;
  policy: Policy;
  /** What its plan read of other operations. */
  surveys: Survey[];
}

export const newId = (): string => randomBytes(8).toString("hex");

export function approvedTerms(operation: Operation): Terms | undefined {
  return operation.state === "approved" && awaitsUse(operation) ? operation.approval?.terms : undefined;
}

export function attemptOf({ operation, proposal }: Candidate): Attempt {
  const { id, cluster, wallet, fingerprint } = operation;
  const payees = [...new Set(proposal.steps.flatMap((step) => step.payees))];
  return { id, cluster, wallet, fingerprint, payments: paymentsOf(proposal), payees };
}

/** A possible retry and an earlier "no" are reasons under every policy, and where there is none. */
export function reasonsToAsk({ policy, proposal, transactions }: Candidate, history: History): Reason[] {
  const { today, unheard, declined, shortfalls } = history;
  const earlier = tally(transactions.flatMap(({ costs }) => Object.entries(costs)));
  const reasons = unheard.map((operationId): Reason => ({ kind: "possible-retry", operationId }));
  if (declined.length > 0) reasons.push({ kind: "declined-recipients", addresses: declined });
  if (proposal.steps.some(({ worstAllowed }) => worstAllowed))
    reasons.push(...shortfalls.map((shortfall): Reason => ({ kind: "earlier-shortfall", shortfall })));
  return [...reasons, ...judge(policy, proposal, { today, earlier })];
}

export function previewOf({ fee, changes, wallet }: Proposal): NonNullable<Operation["preview"]> {
  return { fee: formatSol(fee), changes: brief(changes, wallet) };
}

function reserve({ operation, transactions, proposal }: Candidate): Entry {
  const { display, wallet } = proposal;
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
      payees: [...new Set(step.payments.map(({ owner }) => owner))],
      othersRent: step.othersRent > 0n ? formatSol(step.othersRent) : undefined,
      worstAllowed: step.worstAllowed,
      readBackWith: step.mayDiffer ? display : undefined,
    }),
  );
  const approval = operation.approval && {
    ...operation.approval,
    grounds: undefined,
    terms: undefined,
    sheet: undefined,
    tickets: undefined,
  };
  return {
    operation: {
      ...operation,
      state: "active",
      unheard: true,
      continues: proposal.plan.continues || undefined,
      runStart: transactions.length,
      preview: undefined,
      approval,
    },
    transactions: reserved,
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
  const unseen = reasons.filter((reason) => !approval?.reasons.includes(wordReason(reason, network)));
  return areAmong(unseen, approval?.grounds ?? []);
}

/** Runs inside the journal's lock: the operation goes ahead with its budget reserved, waits for the owner, or is refused. */
export function admit(candidate: Candidate, history: History, sheet: Sheet | undefined): Entry {
  const { operation, proposal, policy } = candidate;
  const reasons = reasonsToAsk(candidate, history);
  if (isRefused(policy, reasons)) {
    throw new PurserError(
      "POLICY_REFUSED",
      wordReasons(reasons, operation.network).join(" "),
      "Only the owner can change policy.json; do not split the payment to get round it.",
    );
  }
  if (reasons.length === 0) return reserve(candidate);
  const [terms, approved] = [termsOf(proposal), approvedTerms(operation)];
  if (approved && wasShown(operation, reasons) && isWithin(terms, approved)) return reserve(candidate);

  if (!sheet) throw new SheetNeeded();
  if (approved) reasons.unshift({ kind: "changed-since-approval" });
  const approval = {
    id: newId(),
    reasons: wordReasons(reasons, operation.network),
    grounds: reasons,
    terms,
    sheet,
    expiresAt: now() + APPROVAL_LIFE_MS,
  };
  return { operation: { ...operation, state: "awaiting", approval, preview: previewOf(proposal) }, transactions: [] };
}
