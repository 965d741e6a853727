import { max } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Policy } from "../policy/load-policy.ts";
import { toQuantity } from "../policy/quantity.ts";
import { areAmong, type Reason } from "../policy/reasons.ts";
import type { Proposal } from "../proposal.ts";
import type { Mandate } from "./order.ts";

/** What one run would take, in base units, to hold against its order's mandate. */
export interface RunFacts {
  outflows: Record<string, string>;
  payees: string[];
  fee: string;
  limitsDigest: string;
}

export function runFactsOf({ outflows, steps, fee }: Proposal, limitsDigest: string): RunFacts {
  return {
    outflows: Object.fromEntries(Object.entries(outflows).map(([token, units]) => [token, String(units)])),
    payees: steps.flatMap(({ payees }) => payees),
    fee: String(fee),
    limitsDigest,
  };
}

/** The SOL that a run takes beyond its amount. */
export const rentOf = (run: RunFacts, mandate: Mandate): bigint =>
  max(0n, BigInt(run.outflows[SOL] ?? 0) - BigInt(mandate.outflows[SOL] ?? 0));

function exceeded(run: RunFacts, mandate: Mandate): (Reason & { kind: "outside-order" })["bound"] | undefined {
  const isOver = ([token, units]: [string, string]): boolean =>
    token !== SOL && BigInt(units) > BigInt(mandate.outflows[token] ?? 0);
  if (Object.entries(run.outflows).some(isOver)) return "amount";
  if (rentOf(run, mandate) > BigInt(mandate.rent)) return "rent";
  if (BigInt(run.fee) > BigInt(mandate.fee)) return "fee";
  return run.payees.every((payee) => mandate.payees.includes(payee)) ? undefined : "recipient";
}

/**
 * Whether an approval of `shown` also answers `reason`, which differs from it only in its figures. A limit must be no
 * tighter than the owner saw it, and a trade's terms no worse. What is about one moment, such as a doubt, never lasts.
 */
function answers(shown: Reason, reason: Reason, hasSameLimits: boolean): boolean {
  const seen = <Same extends Reason>(_: Same): Same => shown as Same;
  switch (reason.kind) {
    case "over-operation-limit":
    case "over-daily-limit":
      return toQuantity(reason.figures.limit) >= toQuantity(seen(reason).figures.limit);
    case "over-slippage": {
      const { bps, limit } = seen(reason).figures;
      return reason.figures.bps <= bps && reason.figures.limit >= limit;
    }
    case "over-price-impact": {
      const { percent, limit } = seen(reason).figures;
      return reason.figures.percent <= percent && reason.figures.limit >= limit;
    }
    case "under-market-price": {
      const [was, is] = [seen(reason).figures, reason.figures];
      const isNoWorse = toQuantity(is.bought) * toQuantity(was.sold) >= toQuantity(was.bought) * toQuantity(is.sold);
      return isNoWorse && is.limit >= was.limit;
    }
    case "no-dollar-price":
      return hasSameLimits;
    case "no-policy":
    case "no-limit":
    case "unlisted-recipients":
    case "unlisted-purchase":
    case "unknown-price-impact":
    case "no-market-price":
    case "unknown-program":
    case "issuer-exposed":
    case "shared-account-exposed":
    case "concern":
      return true;
    default:
      return false;
  }
}

/** The reasons against a run that its order's approval does not answer. A policy that asks nobody honours none. */
export function underMandate(policy: Policy, reasons: Reason[], run: RunFacts, mandate: Mandate): Reason[] {
  const bound = exceeded(run, mandate);
  if (bound) return [{ kind: "outside-order", bound }];
  if (policy.overLimit === "refuse") return reasons;
  const hasSameLimits = run.limitsDigest === mandate.limitsDigest;
  return reasons.filter(
    (reason) => !mandate.grounds.some((shown) => areAmong([reason], [shown]) && answers(shown, reason, hasSameLimits)),
  );
}
