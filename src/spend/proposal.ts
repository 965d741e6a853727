import { type BalanceChange, netChanges } from "../chain/balance-changes.ts";
import { formatSol, max, sum } from "../core/amounts.ts";
import { SOL } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import type { AuthorityChange } from "./effects/authority-changes.ts";
import { showChanges, showUnits } from "./effects/display.ts";
import type { Change } from "./outcome.ts";
import type { Plan, Units } from "./plan.ts";
import type { Prepared, PreparedStep } from "./prepare.ts";

/** A plan with everything that simulation showed, summed over its steps. Policy and the owner judge this. */
export interface Proposal extends Prepared {
  plan: Plan;
  network: Network;
  wallet: string;
  fee: bigint;
  changes: Change[];
  /** Only what is lost, and without the fee. One step's gain does not excuse another's loss. */
  outflows: Units;
  receives: Units;
  payments: BalanceChange[];
  authorityChanges: AuthorityChange[];
}

function positiveTotals(all: Units[]): Units {
  const totals: Units = {};
  for (const [token, units] of all.flatMap(Object.entries<bigint>))
    if (units > 0n) totals[token] = (totals[token] ?? 0n) + units;
  return totals;
}

export function proposalOf(plan: Plan, prepared: Prepared, network: Network, wallet: string): Proposal {
  const { steps, display } = prepared;
  return {
    ...prepared,
    plan,
    network,
    wallet,
    fee: sum(steps.map(({ fee }) => fee)),
    changes: showChanges(display, netChanges(steps.flatMap(({ changes }) => changes))),
    outflows: positiveTotals(steps.map(({ outflows }) => outflows)),
    receives: positiveTotals(steps.map(({ receives }) => receives)),
    payments: netChanges(steps.flatMap(({ payments }) => payments)),
    authorityChanges: steps.flatMap(({ authorityChanges }) => authorityChanges),
  };
}

/** What a step counts against the limits, fee included, in whole tokens. */
export function costsOf(
  { outflows, fee, feePayer }: PreparedStep,
  { display, wallet }: Proposal,
): Record<string, string> {
  const tokens = Object.entries(outflows).filter(([token, units]) => token !== SOL && units > 0n);
  // A failure brings nothing in and still pays the fee, so no gain can offset it.
  const lamports = max(0n, outflows[SOL] ?? 0n) + (feePayer === wallet ? fee : 0n);
  return {
    [SOL]: formatSol(lamports),
    ...Object.fromEntries(tokens.map(([token, units]) => [token, showUnits(display, token, units)])),
  };
}
