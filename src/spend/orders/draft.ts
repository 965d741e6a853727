import { formatSol, max, min } from "../../core/amounts.ts";
import { now } from "../../core/clock.ts";
import { SOL, type Units } from "../../core/known-tokens.ts";
import { showChanges, showUnits } from "../effects/display.ts";
import type { Operation } from "../journal/records.ts";
import type { Facts } from "../policy/facts.ts";
import type { Policy } from "../policy/load-policy.ts";
import type { Proposal } from "../proposal.ts";
import { type Mandate, type Order, type OrderTerms, triesOf } from "./order.ts";
import { runsBefore } from "./schedule.ts";

/** What a run may take beyond what its simulation shows today. In lamports. */
export interface Allowances {
  /** The SOL that a run itself sends or sells. Any other SOL that leaves is rent. */
  lamports: bigint;
  /** The most that one try pays in fees, unless the policy allows less. */
  fee: bigint;
  /** The rent that all runs together may pay, if that is more than the first would. */
  rent: bigint;
}

/** An order that a plan asks to place. It can lead to a mandate, so it is a class that plugins are not given. */
export class OrderDraft {
  readonly terms: OrderTerms;
  readonly allowances: Allowances;

  constructor(terms: OrderTerms, allowances: Allowances) {
    this.terms = terms;
    this.allowances = allowances;
  }
}

/** What each run pays, and what it is held to once the owner has approved. */
export type Bounds = Omit<Mandate, "grounds"> & Pick<Order, "payments">;

const mapValues = <From, To>(all: Record<string, From>, change: (value: From, key: string) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(all).map(([key, value]) => [key, change(value, key)]));

/** Turns one simulated run into the whole order at its worst, which is what the policy and the owner judge. */
export function worstCaseOf(
  { terms, allowances }: OrderDraft,
  run: { proposal: Proposal; facts: Facts },
  { maxFee }: Policy,
): { proposal: Proposal; facts: Facts; bounds: Omit<Bounds, "limitsDigest"> } {
  const { proposal, facts } = run;
  const { display, wallet } = proposal;
  const times = BigInt(terms.times);
  const each: Units = { ...proposal.outflows, [SOL]: allowances.lamports };
  const rent = max(allowances.rent, (proposal.outflows[SOL] ?? 0n) - allowances.lamports);
  const fee = max(proposal.fee, min(maxFee, allowances.fee));
  const allFees = fee * times * BigInt(triesOf(terms));

  const all = mapValues(each, (units, token) => units * times + (token === SOL ? rent : 0n));
  const outflows = Object.fromEntries(Object.entries(all).filter(([, units]) => units > 0n));
  // Beside a token, SOL goes to the recipient only as the rent of their account, once.
  const isRepeated = (token: string): boolean => terms.call?.tool === "transfer" && !!each[token];
  const payments = proposal.payments.map((one) => (isRepeated(one.token) ? { ...one, units: one.units * times } : one));
  const withFees = { ...outflows, [SOL]: (outflows[SOL] ?? 0n) + allFees };
  const losses = Object.entries(withFees).map(([token, units]) => ({ owner: wallet, token, units: -units }));
  const costs = mapValues(withFees, (units, token) =>
    token === SOL ? formatSol(units) : showUnits(display, token, units),
  );
  return {
    proposal: {
      ...proposal,
      outflows,
      payments,
      receives: {},
      fee: allFees,
      changes: showChanges(display, [...losses, ...payments]),
    },
    facts: { ...facts, costs },
    bounds: {
      outflows: mapValues(each, String),
      payees: facts.payees,
      fee: String(fee),
      rent: String(rent),
      payments: facts.payments.flat(),
    },
  };
}

export type Placer = Pick<Operation, "id" | "cluster" | "wallet" | "network" | "tool" | "caller" | "summary">;

export function newOrder(placer: Placer, terms: OrderTerms, mandate?: Mandate): Order {
  const { id, cluster, wallet, network, tool, caller, summary } = placer;
  const { startsAt = now(), every, expiresAt } = terms;
  // The wait for an approval may have left room for fewer runs.
  const room = every && expiresAt ? Math.max(1, runsBefore({ startsAt, every }, expiresAt)) : terms.times;
  return {
    version: 1,
    ...{ id, cluster, wallet, network, tool, caller, summary },
    ...terms,
    state: "active",
    createdAt: now(),
    startsAt,
    times: Math.min(terms.times, room),
    mandate,
    next: 1,
    failures: 0,
    tally: { made: 0, failed: 0, missed: 0 },
    events: 0,
  };
}
