import { knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { dollarValue, type NoPrice } from "./dollar-prices.ts";
import { formatQuantity, type Quantities, type Quantity, toQuantity, USD } from "./quantity.ts";

// An outflow counts at the price that it was admitted at. One that had none, because no dollar limit applied or the
// owner approved it without, counts at the price of the moment when a later operation is judged.

/** By `SOL` or mint: dollars for one whole token, or why there is no dependable price. Plain JSON. */
export type Prices = Record<string, { usd: string; why?: undefined } | { usd?: undefined; why: NoPrice }>;

export interface Unpriced {
  token: string;
  /** `unchecked`: no price was asked for, because none was needed at the time. */
  why: NoPrice | "unchecked";
}

/** The value of the amounts that have a price, and the tokens that have none. */
export interface Valued {
  usd: Quantity;
  unpriced: Unpriced[];
}

/** Before a token's name in the totals: the part of its total that the `USD` total includes. */
const VALUED = "valued:";

export function valueInDollars(amounts: Quantities, prices: Prices = {}): Valued {
  const valued: Valued = { usd: 0n, unpriced: [] };
  for (const [token, amount] of amounts) {
    if (amount <= 0n) continue;
    const { usd, why = "unchecked" } = prices[token] ?? {};
    if (usd) valued.usd += dollarValue(amount, toQuantity(usd));
    else valued.unpriced.push({ token, why });
  }
  return valued;
}

export const pricesOf = (costs: Record<string, string>, prices: Prices): Prices =>
  Object.fromEntries(Object.entries(prices).filter(([token]) => token in costs));

/** All that a transaction adds to the 24-hour totals. */
export function withDollars(costs: Record<string, string>, prices: Prices = {}): [string, string][] {
  const all = Object.entries(costs);
  const priced = all.filter(([token]) => prices[token]?.usd);
  if (priced.length === 0) return all;
  const { usd } = valueInDollars(new Map(priced.map(([token, amount]) => [token, toQuantity(amount)])), prices);
  return [
    ...all,
    ...priced.map(([token, amount]): [string, string] => [VALUED + token, amount]),
    [USD, formatQuantity(usd)],
  ];
}

/** What left in the last 24 hours with no price of its own. */
export function unvalued(today: Quantities): Quantities {
  const tokens = [...today].filter(([token]) => token !== USD && !token.startsWith(VALUED));
  const rest = tokens.map(([token, amount]) => [token, amount - (today.get(VALUED + token) ?? 0n)] as const);
  return new Map(rest.filter(([, amount]) => amount > 0n));
}

/**
 * The last 24 hours in dollars. While anything is `unpriced`, that is only a lower bound. A token with no market is
 * `uncounted` instead: no price will come, and one approved gift of it must not hold up every payment for a day.
 */
export function dollarsToday(
  today: Quantities,
  prices: Prices | undefined,
  network: Network,
): Valued & { uncounted: string[] } {
  const { usd, unpriced } = valueInDollars(unvalued(today), prices);
  const hasNoMarket = ({ token, why }: Unpriced): boolean =>
    (why === "unlisted" || why === "thin") && !knownSymbol(network, token);
  return {
    usd: usd + (today.get(USD) ?? 0n),
    unpriced: unpriced.filter((one) => !hasNoMarket(one)),
    uncounted: unpriced.filter(hasNoMarket).map(({ token }) => token),
  };
}

const [MILLIONTH, CENT, DOLLAR] = [toQuantity("0.000001"), toQuantity("0.01"), toQuantity("1")];

/** Rounded up, so that an amount over a limit never reads as equal to it. */
export const roundDollars = (usd: Quantity, to: Quantity = MILLIONTH): Quantity => ((usd + to - 1n) / to) * to;

/** For a sentence: in cents, from a dollar up. */
export const wordDollars = (usd: Quantity): string =>
  formatQuantity(roundDollars(usd, usd < DOLLAR ? MILLIONTH : CENT)).replace(/\.\d$/, "$&0");
