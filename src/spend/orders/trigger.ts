import { formatAmount, max, min } from "../../core/amounts.ts";
import { knownSymbol, tradedMint, WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { type Quantity, toQuantity } from "../policy/quantity.ts";
import type { OrderCall, Trigger } from "./order.ts";

export type Swap = OrderCall & { tool: "swap" };
export type Side = "below" | "above";

const ONE = toQuantity("1");
const DOLLARS: unknown[] = ["USDC", "USDT", "PYUSD"];
/** How far a quote may be from the price that fired the order, on top of its slippage. Past it, the pool is thin. */
const STRAY_BPS = 300n;

export const isDollar = (network: Network, token: string): boolean => DOLLARS.includes(knownSymbol(network, token));

/** Whose price an order means: the token that is less like money, and between equals the one that is sold. */
export function watchedOf(network: Network, from: string, to: string): string {
  const likeMoney = (token: string): number =>
    isDollar(network, token) ? 2 : Number(tradedMint(token) === WRAPPED_SOL);
  return likeMoney(to) < likeMoney(from) ? to : from;
}

/** Which of its prices is reached. */
export function sideReached({ belowUsd, aboveUsd }: Trigger, usd: Quantity): Side | undefined {
  if (belowUsd && usd <= toQuantity(belowUsd)) return "below";
  return aboveUsd && usd >= toQuantity(aboveUsd) ? "above" : undefined;
}

export const wordToken = (network: Network, token: string): string => knownSymbol(network, token) ?? `token ${token}`;

export const wordAmount = (network: Network, amount: string, token: string): string =>
  `${amount} ${knownSymbol(network, token) ?? `of token ${token}`}`;

export function wordTrigger(network: Network, { token, belowUsd, aboveUsd }: Trigger): string {
  const sides = [belowUsd && `at or below $${belowUsd}`, aboveUsd && `at or above $${aboveUsd}`];
  return `when ${wordToken(network, token)} is ${sides.filter(Boolean).join(", or ")}`;
}

/** What a swap must meet for the price that has fired it. */
export interface FillTerms {
  /** Enforced on the chain, in whole tokens. */
  minReceived: string;
  /** Of a stop: a quote that gives more shows that the price has not been reached. */
  mostQuoted?: Quantity;
}

/**
 * `usd` is the watched token's price, and `counterUsd` every reading of the other's. Each bound takes the reading that
 * makes it strictest, so that one wrong price cannot loosen it.
 */
export function fillTerms(swap: Swap, trigger: Trigger, usd: Quantity, counterUsd: Quantity[]): FillTerms {
  const side = sideReached(trigger, usd);
  const isBuying = trigger.token === swap.input.to;
  const amount = toQuantity(swap.input.amount);
  const proceedsAt = (price: Quantity): Quantity[] =>
    counterUsd.map((counter) =>
      isBuying ? (amount * counter + price - 1n) / price : (amount * price + counter - 1n) / counter,
    );
  const atTrigger = proceedsAt(toQuantity((side === "below" ? trigger.belowUsd : trigger.aboveUsd) as string));
  const isLimit = isBuying === (side === "below");
  const kept = max(0n, 10_000n - STRAY_BPS - BigInt(swap.input.slippageBps));
  const nearMarket = (proceedsAt(usd).reduce(max) * kept) / 10_000n;
  const least = isLimit ? atTrigger.reduce(max, nearMarket) : nearMarket;
  const units = (least * 10n ** BigInt(swap.toDecimals) + ONE - 1n) / ONE;
  return {
    minReceived: formatAmount(units, swap.toDecimals),
    mostQuoted: isLimit ? undefined : atTrigger.reduce(min),
  };
}
