import type { Spent } from "../journal/budget.ts";
import { type Budget, budgetsOf, isCovered } from "./budgets.ts";
import { dollarsToday, type Unpriced, valueInDollars, wordDollars } from "./dollars.ts";
import type { Facts } from "./facts.ts";
import type { Policy } from "./load-policy.ts";
import { formatQuantity, type Quantities, type Quantity, tally, toQuantity, USD } from "./quantity.ts";
import type { Reason } from "./reasons.ts";

/** `whole` is the operation with its earlier runs, and `day` the last 24 hours with this run. */
function* overLimit({ limits, caller }: Budget, token: string, whole: Quantity, day: Quantity): Generator<Reason> {
  const { perOperation, perDay } = limits.get(token) ?? {};
  const show = token === USD ? wordDollars : formatQuantity;
  if (perOperation && whole > toQuantity(perOperation))
    yield { kind: "over-operation-limit", token, caller, figures: { amount: show(whole), limit: perOperation } };
  if (perDay && day > toQuantity(perDay))
    yield { kind: "over-daily-limit", token, caller, figures: { amount: show(day), limit: perDay } };
}

function* dollarReasons(budgets: Budget[], costs: Quantities, facts: Facts): Generator<Reason> {
  const { prices, network } = facts;
  const own = valueInDollars(costs, prices);
  const earlierRuns = dollarsToday(tally(Object.entries(facts.earlierCosts)), prices, network);
  const earlier: Unpriced[] = [...earlierRuns.unpriced];
  for (const budget of budgets) {
    const today = dollarsToday(budget.today, prices, network);
    if (budget.limits.get(USD)?.perDay) earlier.push(...today.unpriced);
    yield* overLimit(budget, USD, own.usd + earlierRuns.usd, own.usd + today.usd);
  }
  for (const [token, why] of new Map([...own.unpriced, ...earlier].map(({ token, why }) => [token, why])))
    yield { kind: "no-dollar-price", token, figures: { why, isEarlier: !costs.has(token) } };
}

/** Each limit of the wallet or the caller that the operation passes, or cannot be checked against. */
export function* limitReasons(policy: Policy, facts: Facts, spent: Spent): Generator<Reason> {
  const costs = new Map([...tally(Object.entries(facts.costs))].filter(([, amount]) => amount > 0n));
  const budgets = budgetsOf(policy, spent);
  for (const [token, amount] of costs) {
    if (!isCovered(policy, token)) yield { kind: "no-limit", token };
    const whole = amount + toQuantity(facts.earlierCosts[token] ?? "0");
    for (const budget of budgets) yield* overLimit(budget, token, whole, amount + (budget.today.get(token) ?? 0n));
  }
  const inDollars = budgets.filter(({ limits }) => limits.has(USD));
  if (costs.size > 0 && inDollars.length > 0) yield* dollarReasons(inDollars, costs, facts);
}
