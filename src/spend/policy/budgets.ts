import { max, min } from "../../core/amounts.ts";
import type { Network } from "../../core/networks.ts";
import type { Spent } from "../journal/budget.ts";
import { dollarsToday, type Prices, valueInDollars } from "./dollars.ts";
import type { Limit, Limits, Policy } from "./load-policy.ts";
import { type Quantities, type Quantity, toQuantity, USD } from "./quantity.ts";

/** One set of limits, and what has counted against it in the last 24 hours. */
export interface Budget {
  /** Absent for the wallet's own. */
  caller?: string;
  limits: Limits;
  today: Quantities;
}

/** An id that differs only in case is most likely a slip, and taking it for the caller's can only tighten. */
export function listedAs({ callers }: Policy, id: string): string | undefined {
  return callers.has(id) ? id : [...callers.keys()].find((listed) => listed.toLowerCase() === id.toLowerCase());
}

const limitsOfCaller = (policy: Policy, id = ""): Limits | undefined => policy.callers.get(listedAs(policy, id) ?? "");

/** The wallet's budget, then the caller's if the policy has one. Each must hold. */
export function budgetsOf(policy: Policy, { today, caller }: Spent): Budget[] {
  const own = limitsOfCaller(policy, caller?.id);
  return [
    { limits: policy.limits, today },
    ...(caller && own ? [{ caller: caller.id, limits: own, today: caller.today }] : []),
  ];
}

export const hasDollarLimit = (policy: Policy, caller: string | undefined): boolean =>
  policy.limits.has(USD) || !!limitsOfCaller(policy, caller)?.has(USD);

export const isCovered = ({ covered }: Policy, token: string): boolean => covered === "any" || covered.includes(token);

function leftOf({ perDay, perOperation = perDay ?? "0" }: Limit, today: Quantity): Quantity {
  return perDay ? min(toQuantity(perDay) - today, toQuantity(perOperation)) : toQuantity(perOperation);
}

export interface Standing {
  policy: Policy;
  network: Network;
  spent: Spent;
  /** What the wallet's unsettled transactions may still take. */
  inFlight: Quantities;
  prices?: Prices;
}

/**
 * How much of each token to allow for, after `spends`, in case payments in flight land first: no more than they take,
 * and no more than any limit leaves. The tokens share the dollars that are left equally, and one with no price gets none.
 */
export function roomAfter(
  spends: Quantities,
  tokens: string[],
  { policy, network, spent, inFlight, prices }: Standing,
): Quantities {
  function* roomsOf(token: string, { limits, today }: Budget): Generator<Quantity> {
    const [own, dollars] = [limits.get(token), limits.get(USD)];
    if (own) yield leftOf(own, today.get(token) ?? 0n) - (spends.get(token) ?? 0n);
    if (!dollars) return;
    const [before, taken] = [dollarsToday(today, prices, network), valueInDollars(spends, prices)];
    const price = prices?.[token]?.usd;
    if (!price || before.unpriced.length + taken.unpriced.length > 0) return yield 0n;
    yield ((leftOf(dollars, before.usd) - taken.usd) * toQuantity("1")) / toQuantity(price) / BigInt(tokens.length);
  }
  return new Map(
    tokens.map((token) => {
      const rooms = isCovered(policy, token) ? budgetsOf(policy, spent).flatMap((one) => [...roomsOf(token, one)]) : [];
      return [token, rooms.length > 0 ? max(0n, rooms.reduce(min, inFlight.get(token) ?? 0n)) : 0n];
    }),
  );
}
