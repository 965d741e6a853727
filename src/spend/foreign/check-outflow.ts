import { min, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { type Display, showUnits } from "../effects/display.ts";
import type { Effects } from "../effects/effects.ts";
import { toQuantity } from "../policy/quantity.ts";

/** A few token accounts' worth. Any sum could be dressed up as the rent of a large account. */
const MOST_RENT = 10_000_000n;

/** Holds a transaction to an amount that names no token: one token may leave, and no more than that of it. */
export function checkOutflow({ outflows, deposits }: Effects, most: string, display: Display): void {
  const rent = min(MOST_RENT, sum(deposits.map(({ units }) => units)));
  const leaving = Object.entries({ ...outflows, [SOL]: (outflows[SOL] ?? 0n) - rent })
    .filter(([, units]) => units > 0n)
    .map(([token, units]) => ({ token, amount: showUnits(display, token, units) }));
  if (leaving.length <= 1 && leaving.every(({ amount }) => toQuantity(amount) <= toQuantity(most))) return;
  const taken = leaving.map(({ token, amount }) => `${amount} ${token}`).join(" and ");
  const problem = `The transaction would take ${taken}, and the call allows ${most} of one token.`;
  throw new PurserError("UNEXPECTED_EFFECTS", problem, "Do not work around this; tell the user what it asks for.");
}
