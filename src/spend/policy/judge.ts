import { formatSol } from "../../core/amounts.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import { holdsRealMoney } from "../../core/networks.ts";
import { unreadWarning } from "../foreign/doubts.ts";
import { costsOf, type Proposal } from "../proposal.ts";
import type { Policy } from "./load-policy.ts";
import { formatQuantity, type Quantities, tally, toQuantity } from "./quantity.ts";

/** What has already been counted. */
export interface Spent {
  /** By this wallet on this cluster in the last 24 hours, unsettled operations included. */
  today: Quantities;
  /** By earlier runs of this same operation. */
  earlier: Quantities;
}

function* limitReasons(policy: Policy, proposal: Proposal, spent: Spent): Generator<string> {
  const { steps, network } = proposal;
  for (const [token, cost] of tally(steps.flatMap((step) => Object.entries(costsOf(step, proposal))))) {
    if (cost === 0n) continue;
    const name = knownSymbol(network, token) ?? `token ${token}`;
    const limit = policy.limits.get(token);
    if (!limit) yield `The policy sets no limit for ${name}${token === SOL ? ", which also pays fees and rent" : ""}.`;
    const whole = cost + (spent.earlier.get(token) ?? 0n);
    if (limit?.perOperation && whole > toQuantity(limit.perOperation)) {
      yield `It takes ${formatQuantity(whole)} ${name}, over the limit of ${limit.perOperation} an operation.`;
    }
    const today = cost + (spent.today.get(token) ?? 0n);
    if (limit?.perDay && today > toQuantity(limit.perDay)) {
      yield `It brings the last 24 hours to ${formatQuantity(today)} ${name}, over the limit of ${limit.perDay} a day.`;
    }
  }
}

function* recipientReasons(policy: Policy, { steps, plan, network }: Proposal): Generator<string> {
  const listed = new Set(policy.recipients);
  const unlisted = policy.recipients
    ? [...new Set(steps.flatMap(({ payees }) => payees))].filter((owner) => !listed.has(owner))
    : [];
  if (unlisted.length > 0) yield `It pays ${some(unlisted)}, not among the policy's recipients.`;
  const named = holdsRealMoney(network) ? (plan.named ?? []).filter((address) => !listed.has(address)) : [];
  if (named.length > 0) yield `It pays ${some(named)}, found by name and not among the policy's recipients.`;
}

function* exchangeReasons({ maxSlippageBps, maxPriceImpactPercent }: Policy, { plan }: Proposal): Generator<string> {
  if (!plan.exchange) return;
  const { slippageBps, priceImpactPercent: impact } = plan.exchange;
  if (slippageBps > maxSlippageBps)
    yield `Its slippage of ${slippageBps} bps is over the maximum of ${maxSlippageBps}.`;
  if (impact === null) yield "Its price impact is not known.";
  else if (impact > maxPriceImpactPercent)
    yield `Its price impact of ${impact}% is over the maximum of ${maxPriceImpactPercent}%.`;
}

function* doubtReasons({ trustedPrograms }: Policy, { steps }: Proposal): Generator<string> {
  for (const { concerns, unreadPrograms } of steps.flatMap(({ doubts }) => doubts ?? [])) {
    yield* concerns;
    yield* unreadPrograms.filter((program) => !trustedPrograms.includes(program)).map(unreadWarning);
  }
}

function some(addresses: string[]): string {
  return addresses.slice(0, 3).join(", ") + (addresses.length > 3 ? ` and ${addresses.length - 3} more` : "");
}

/** Why the operation may not go ahead unasked. None means that it may. */
export function judge(policy: Policy, proposal: Proposal, spent: Spent): string[] {
  const { doubts = [] } = proposal.plan;
  if (policy.mode === "unlimited") return [...doubts];
  const dear = proposal.steps.find(({ fee }) => fee > policy.maxFee);
  return [
    ...doubts,
    ...(policy.mode === "file"
      ? limitReasons(policy, proposal, spent)
      : ["There is no policy.json, so every operation with real money needs approval."]),
    ...recipientReasons(policy, proposal),
    ...exchangeReasons(policy, proposal),
    ...doubtReasons(policy, proposal),
    ...proposal.authorityChanges.map((description) => `${description}.`),
    ...(dear
      ? [`Its network fee of ${formatSol(dear.fee)} SOL is over the maximum of ${formatSol(policy.maxFee)}.`]
      : []),
    ...(proposal.plan.concerns ?? []),
  ];
}
