import { formatAmount } from "../../core/amounts.ts";

const DECIMALS = 18;

/** Whole tokens times 10^18, whatever the mint's decimals, so that a limit can be judged without reading the mint. */
export type Quantity = bigint;

/** Stands beside the tokens in limits and totals, for all outflows together in dollars. */
export const USD = "USD";

/** Quantities by token: `SOL` or a mint. */
export type Quantities = Map<string, Quantity>;

/** Digits past the 18th decimal round away from zero, so that an outflow is never understated. */
export function toQuantity(decimalText: string): Quantity {
  const [whole = "", fraction = ""] = decimalText.replace("-", "").split(".");
  const size =
    BigInt(whole + fraction.slice(0, DECIMALS).padEnd(DECIMALS, "0")) +
    (/[1-9]/.test(fraction.slice(DECIMALS)) ? 1n : 0n);
  return decimalText.startsWith("-") ? -size : size;
}

export const formatQuantity = (quantity: Quantity): string => formatAmount(quantity, DECIMALS);

/** Adds up amounts by token. */
export function tally(amounts: Iterable<readonly [token: string, decimalText: string]>): Quantities {
  const totals: Quantities = new Map();
  for (const [token, amount] of amounts) totals.set(token, (totals.get(token) ?? 0n) + toQuantity(amount));
  return totals;
}
