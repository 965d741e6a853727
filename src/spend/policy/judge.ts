import { formatSol } from "../../core/amounts.ts";
import { holdsRealMoney } from "../../core/networks.ts";
import { costsOf, type Proposal } from "../proposal.ts";
import { exchangeReasons } from "./exchange-reasons.ts";
import type { Policy } from "./load-policy.ts";
import { formatQuantity, type Quantities, tally, toQuantity } from "./quantity.ts";
import { concern, type Reason } from "./reasons.ts";

/** What has already been counted. */
export interface Spent {
  /** By this wallet on this cluster in the last 24 hours, unsettled operations included. */
  today: Quantities;
  /** By earlier runs of this same operation. */
  earlier: Quantities;
}

function* limitReasons(policy: Policy, proposal: Proposal, spent: Spent): Generator<Reason> {
  if (policy.mode !== "file") return yield { kind: "no-policy" };
  for (const [token, cost] of tally(proposal.steps.flatMap((step) => Object.entries(costsOf(step, proposal))))) {
    if (cost === 0n) continue;
    const limit = policy.limits.get(token);
    if (!limit) yield { kind: "no-limit", token };
    const whole = cost + (spent.earlier.get(token) ?? 0n);
    if (limit?.perOperation && whole > toQuantity(limit.perOperation))
      yield {
        kind: "over-operation-limit",
        token,
        figures: { amount: formatQuantity(whole), limit: limit.perOperation },
      };
    const today = cost + (spent.today.get(token) ?? 0n);
    if (limit?.perDay && today > toQuantity(limit.perDay))
      yield { kind: "over-daily-limit", token, figures: { amount: formatQuantity(today), limit: limit.perDay } };
  }
}

function* recipientReasons({ recipients }: Policy, { steps, plan, network }: Proposal): Generator<Reason> {
  const listed = new Set(recipients);
  const notListed = (addresses: string[]): string[] => [...new Set(addresses)].filter((one) => !listed.has(one));
  const unlisted = recipients ? notListed(steps.flatMap(({ payees }) => payees)) : [];
  if (unlisted.length > 0) yield { kind: "unlisted-recipients", addresses: unlisted };
  const named = holdsRealMoney(network) ? notListed(plan.named ?? []) : [];
  if (named.length > 0) yield { kind: "named-recipients", addresses: named };
}

function* inspectionReasons({ trustedPrograms }: Policy, { steps, authorityChanges }: Proposal): Generator<Reason> {
  for (const risk of steps.flatMap(({ risks }) => risks))
    if (risk.kind !== "unknown-program" || !trustedPrograms.includes(risk.program)) yield risk;
  for (const change of authorityChanges) yield { kind: "authority-change", change };
}

function* feeReasons({ maxFee }: Policy, { steps }: Proposal): Generator<Reason> {
  const dear = steps.find(({ fee }) => fee > maxFee);
  if (dear) yield { kind: "over-fee", figures: { fee: formatSol(dear.fee), limit: formatSol(maxFee) } };
}

/** Why the operation may not go ahead unasked. None means that it may. */
export function judge(policy: Policy, proposal: Proposal, spent: Spent): Reason[] {
  const { doubts = [], concerns = [] } = proposal.plan;
  const evenUnlimited = doubts.map((text): Reason => ({ kind: "doubt", text }));
  if (policy.mode === "unlimited") return evenUnlimited;
  return [
    ...evenUnlimited,
    ...limitReasons(policy, proposal, spent),
    ...recipientReasons(policy, proposal),
    ...exchangeReasons(policy, proposal),
    ...inspectionReasons(policy, proposal),
    ...feeReasons(policy, proposal),
    ...concerns.map(concern),
  ];
}

/** A shortfall is put to the owner even under `refuse`, since only their answer clears it. */
export function isRefused({ overLimit }: Policy, reasons: Reason[]): boolean {
  return overLimit === "refuse" && reasons.some(({ kind }) => kind !== "earlier-shortfall");
}
