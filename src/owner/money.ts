import { dollarValue } from "../spend/policy/dollar-prices.ts";
import { formatQuantity, toQuantity } from "../spend/policy/quantity.ts";
import { type Naming, unitOf } from "./tokens.ts";

/** An amount as the owner reads it. */
export interface Money {
  /** `SOL` or a mint. */
  token: string;
  /** In whole tokens, with every digit. */
  amount: string;
  unit: string;
  /** "about $1,250.00", where a dependable price is known. */
  dollars?: string;
}

export interface Pricing extends Naming {
  prices?: Record<string, string>;
}

const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const CENT = toQuantity("0.01");

export const formatDollars = (amount: string | number): string => DOLLARS.format(amount as number);

export function moneyOf(pricing: Pricing, { token, amount }: { token: string; amount: string }): Money {
  const price = pricing.prices?.[token];
  const money = { token, amount, unit: unitOf(pricing, token) };
  if (price === undefined || amount === "0") return money;
  const value = dollarValue(toQuantity(amount), toQuantity(price));
  return { ...money, dollars: value < CENT ? "under $0.01" : `about ${formatDollars(formatQuantity(value))}` };
}

export const wordMoney = ({ amount, unit, dollars }: Money): string =>
  `${amount} ${unit}${dollars ? ` (${dollars})` : ""}`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
