import { formatAmount } from "../../core/amounts.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import { scaleOf } from "../token/tokens.ts";
import { assetOf, type Entry } from "./entries.ts";
import type { TokenFacts } from "./token-facts.ts";

const USD_DECIMALS = 6;
const STABLE = ["USDC", "USDT", "PYUSD"];

export interface PastPrices {
  /** Dollars for a whole token. */
  at(token: string, time: number): number | undefined;
  /** Tokens that were looked up, and have no market. */
  unlisted: ReadonlySet<string>;
  /** Why some were not looked up. */
  failure?: string;
}

/** Finds the prices of each mint or `SOL` at these times, in the order given. */
export type PriceFinder = (wanted: ReadonlyMap<string, number[]>) => Promise<PastPrices>;

export const formatUsd = (millionths: bigint): string => formatAmount(millionths, USD_DECIMALS);

/** In millionths of a dollar, rounded to the nearest. */
export function usdOf(units: bigint, decimals: number, price: number): bigint {
  const divisor = 10n ** BigInt(decimals) * scaleOf(1);
  const exact = units * scaleOf(price) * 10n ** BigInt(USD_DECIMALS);
  return (exact + (exact < 0n ? -divisor : divisor) / 2n) / divisor;
}

/** Lower for a price that is more to be trusted. */
function rankOf(token: string): number {
  const symbol = knownSymbol("mainnet", assetOf(token));
  return !symbol ? 3 : STABLE.includes(symbol) ? 0 : symbol === SOL ? 1 : 2;
}

/** The two sides of each swap of one token for another, the better known first. */
function swapsIn(entries: readonly Entry[]): [Entry, Entry][] {
  const sides = new Map<Entry["transaction"], Entry[]>();
  for (const entry of entries)
    if (entry.kind === "swap") sides.set(entry.transaction, [...(sides.get(entry.transaction) ?? []), entry]);
  return [...sides.values()].flatMap((list) => {
    const [one, other] = list.sort((a, b) => rankOf(a.token) - rankOf(b.token));
    return one && other && list.length === 2 && one.units * other.units < 0n ? [[one, other]] : [];
  });
}

/** Gives each entry its dollar value where a price is known. Both sides of a swap are worth what the better known is. */
export async function addValues(
  entries: Entry[],
  facts: TokenFacts,
  findPrices: PriceFinder,
  isWanted: (token: string) => boolean = () => true,
): Promise<PastPrices> {
  const swaps = swapsIn(entries).filter((sides) => sides.some(({ token }) => isWanted(token)));
  const swapped = new Set(swaps.flat());
  const implied = new Set(swaps.flatMap(([known, other]) => (rankOf(known.token) < 3 ? other : [])));
  // Price services do not say whether they apply a token's multiplier.
  const priced = entries.filter(
    (entry) => (isWanted(entry.token) || swapped.has(entry)) && !implied.has(entry) && !facts.isScaled(entry.token),
  );
  const urgency = (entry: Entry): number => rankOf(entry.token) + (entry.transaction?.isSigned ? 0 : 0.5);
  const wanted = new Map<string, number[]>();
  for (const { token, time } of priced.toSorted((a, b) => urgency(a) - urgency(b)))
    if (time !== undefined) wanted.get(assetOf(token))?.push(time) ?? wanted.set(assetOf(token), [time]);

  const prices = await findPrices(wanted);
  for (const entry of priced) {
    const price = entry.time === undefined ? undefined : prices.at(assetOf(entry.token), entry.time);
    if (price !== undefined) entry.usd = usdOf(entry.units, facts.decimals(entry.token), price);
  }
  for (const [one, other] of swaps) {
    if (one.usd !== undefined) other.usd = -one.usd;
    else if (other.usd !== undefined) one.usd = -other.usd;
  }
  return prices;
}
