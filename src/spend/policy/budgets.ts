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

/** The wallet's budget, then the caller's if the policy has one. Each must hold. */
export function budgetsOf({ limits, callers }: Policy, { today, caller }: Spent): Budget[] {
  const own = caller && callers.get(caller.id);
  return [{ limits, today }, ...(own ? [{ caller: caller.id, limits: own, today: caller.today }] : [])];
}

export const hasDollarLimit = ({ limits, callers }: Policy, caller: string | undefined): boolean =>
  limits.has(USD) || (caller !== undefined && !!callers.get(caller)?.has(USD));

export const isCovered = ({ covered }: Policy, token: string): boolean => covered === "any" || covered.includes(token);

const leftOf = ({ perDay, perOperation = "0" }: Limit, today: Quantity): Quantity =>
  perDay ? toQuantity(perDay) - today : toQuantity(perOperation);

export interface Standing {
  policy: Policy;
  network: Network;
  spent: Spent;
  prices?: Prices;
}

/**
 * How much more of each token could leave after `spends` within every limit: the day's if there is one, else the
 * operation's. The tokens share the dollars that are left equally, and one with no price gets none.
 */
export function roomAfter(
  spends: Quantities,
  tokens: string[],
  { policy, network, spent, prices }: Standing,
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
      return [
        token,
        max(
          0n,
          rooms.reduce((least, room) => min(least, room), rooms[0] ?? 0n),
        ),
      ];
    }),
  );
}
