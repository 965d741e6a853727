import type { ContactChange } from "../../core/address-book.ts";
import { formatSol } from "../../core/amounts.ts";
import { nameKey } from "../../core/contact-name.ts";
import { holdsRealMoney } from "../../core/networks.ts";
import { CONTACTS } from "../journal/contacts.ts";
import type { History } from "../journal/history.ts";
import { type RunFacts, underMandate } from "../orders/mandate.ts";
import { exchangeReasons } from "./exchange-reasons.ts";
import type { Facts } from "./facts.ts";
import { limitReasons } from "./limit-reasons.ts";
import type { Policy } from "./load-policy.ts";
import { toQuantity } from "./quantity.ts";
import type { Reason } from "./reasons.ts";

/** Put to the owner even under `refuse`, since nothing but their answer can settle them. */
const ALWAYS_ASKED: Reason["kind"][] = ["earlier-shortfall", "owners-choice", "contact-in-policy", "message-signature"];

const equalTo = (ids: string[], stands: "open" | "done"): Reason[] =>
  ids.map((operationId) => ({ kind: "possible-retry", operationId, figures: { stands } }));

function* historyReasons({ purchases }: Facts, history: History): Generator<Reason> {
  const { unheard, unanswered, equals, declined, shortfalls } = history;
  for (const operationId of unheard) yield { kind: "possible-retry", operationId };
  if (unanswered) yield { kind: "unanswered-payment", operationId: unanswered };
  yield* equalTo(
    equals.done.filter((id) => !unheard.includes(id)),
    "done",
  );
  yield* equalTo(equals.approved, "open");
  if (declined.length > 0) yield { kind: "declined-recipients", addresses: declined };
  if (purchases) for (const shortfall of shortfalls) yield { kind: "earlier-shortfall", shortfall };
}

function* spendingReasons(policy: Policy, facts: Facts, history: History): Generator<Reason> {
  if (policy.mode === "file") yield* limitReasons(policy, facts, history);
  else if (!facts.doubts.some(({ kind }) => kind === "owners-choice" || kind === "message-signature"))
    yield { kind: "no-policy" };
}

function* recipientReasons({ recipients }: Policy, facts: Facts): Generator<Reason> {
  const listed = new Set(recipients);
  const unlisted = recipients ? facts.payees.filter((payee) => !listed.has(payee)) : [];
  if (unlisted.length > 0) yield { kind: "unlisted-recipients", addresses: unlisted };
  const named = holdsRealMoney(facts.network) ? facts.named.filter((payee) => !listed.has(payee)) : [];
  if (named.length > 0) yield { kind: "named-recipients", addresses: named };
}

function* contactReasons({ names }: Policy, { doubts }: Facts): Generator<Reason> {
  for (const doubt of doubts) {
    if (doubt.kind !== "owners-choice" || doubt.record.collection !== CONTACTS) continue;
    const { name, address, replaces } = doubt.record.value as ContactChange;
    if (address !== replaces && names.includes(nameKey(name))) yield { kind: "contact-in-policy", name };
  }
}

function* feeReasons({ maxFee }: Policy, { highestFee: fee }: Facts): Generator<Reason> {
  const limit = formatSol(maxFee);
  if (toQuantity(fee) > toQuantity(limit)) yield { kind: "over-fee", figures: { fee, limit } };
}

function reasonsOf(policy: Policy, facts: Facts, history: History): Reason[] {
  const evenUnlimited = [...historyReasons(facts, history), ...facts.doubts];
  if (policy.mode === "unlimited") return evenUnlimited;
  return [
    ...evenUnlimited,
    ...spendingReasons(policy, facts, history),
    ...recipientReasons(policy, facts),
    ...contactReasons(policy, facts),
    ...exchangeReasons(policy, facts),
    ...facts.risks.filter((risk) => risk.kind !== "unknown-program" || !policy.trustedPrograms.includes(risk.program)),
    ...feeReasons(policy, facts),
  ];
}

/** A run has an identity of its own, so it is never a retry of another operation, however alike the two are. */
function judgeRun(policy: Policy, facts: Facts, run: RunFacts, history: History): Reason[] {
  const reasons = reasonsOf(policy, facts, history).filter(({ kind }) => kind !== "possible-retry");
  const mandate = history.order?.mandate;
  return mandate ? underMandate(policy, reasons, run, mandate) : reasons;
}

/** Why the operation may not go ahead unasked. None means that it may. */
export function judge(policy: Policy, facts: Facts, history: History): Reason[] {
  if (facts.run) return judgeRun(policy, facts, facts.run, history);
  const reasons = reasonsOf(policy, facts, history);
  // An equal request that only waits holds nothing back, but an owner who is asked about both is told.
  const isAsked = reasons.length > 0 && policy.overLimit === "ask";
  return isAsked ? [...equalTo(history.equals.waiting, "open"), ...reasons] : reasons;
}

export function isRefused({ overLimit }: Policy, reasons: Reason[]): boolean {
  return overLimit === "refuse" && reasons.some(({ kind }) => !ALWAYS_ASKED.includes(kind));
}
