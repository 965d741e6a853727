import { sum } from "../core/amounts.ts";
import { asSpent, SOL } from "../core/known-tokens.ts";
import type { Payment } from "../core/payments.ts";
import { type Display, showUnits } from "./effects/display.ts";
import type { PreparedStep } from "./prepare.ts";
import type { Proposal } from "./proposal.ts";

/** What simulation shows a step to pay, without rent. If it pays nobody, the tokens that it gives up. */
function simulated({ payments, outflows, othersRent }: PreparedStep, display: Display): Payment[] {
  const isOnlyRent = sum(payments.filter(({ token }) => token === SOL).map(({ units }) => units)) <= othersRent;
  const paid = payments.filter(({ token }) => token !== SOL || !isOnlyRent);
  if (paid.length === 0) {
    return Object.entries(outflows)
      .filter(([token, units]) => token !== SOL && units > 0n)
      .map(([token, units]) => ({ token, amount: showUnits(display, token, units) }));
  }
  return paid.map(({ owner, token, units }) => {
    // A payment is what was sent, before any fee that the token's issuer keeps.
    const isOnlyPayee = token !== SOL && paid.filter((other) => other.token === token).length === 1;
    const sent = isOnlyPayee && (outflows[token] ?? 0n) > units ? (outflows[token] as bigint) : units;
    return { to: owner, token, amount: showUnits(display, token, sent) };
  });
}

/** The payments of each step: as its plan states them, or else as simulated. */
export function paymentsOf({ plan, steps, display }: Proposal): Payment[][] {
  return steps.map(
    (step, index) =>
      plan.steps[index]?.payments?.map((payment) => ({ ...payment, token: asSpent(payment.token) })) ??
      simulated(step, display),
  );
}
