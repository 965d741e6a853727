import { formatAmount, max, min } from "../../core/amounts.ts";
import { getDollarPrices } from "../../spend/policy/dollar-prices.ts";
import { type Curve, lossPercent, parityOf } from "../../tools/meteora/curve.ts";
import { plainToken } from "../../tools/token/tokens.ts";
import type { Side } from "../../tools/trade/pair.ts";
import type { Context } from "../context.ts";

/** A pool's tokens: A, then B. */
export type Sides = [Side, Side];

const FAR_PERCENT = 5n;
const DIGITS = 8;
const PLACES = 60;
const PARTS = 1e12;

export interface PoolPrice {
  /** Whole tokens of B for one of A. */
  price: string;
  inWords: string;
  /** Whether a dependable market price is near it. If not, others may be able to take what is put in for nothing. */
  isVouchedFor: boolean;
  /** Where it is vouched for, what a deposit still loses at the market's price. */
  lossPercent?: number;
  warnings: string[];
  concerns: string[];
}

const ratio = (over: bigint, under: bigint): bigint => (over * 10n ** BigInt(PLACES)) / under;
const nameOf = ({ token }: Side): string => token.symbol ?? token.address;

function rounded(price: bigint): string {
  const step = 10n ** BigInt(Math.max(0, String(price).length - DIGITS));
  return formatAmount(((price + step / 2n) / step) * step, PLACES);
}

/** A pool's price, held against one that does not come from the pool. */
export async function checkPrice(context: Context, curve: Curve, [a, b]: Sides): Promise<PoolPrice> {
  const [unitsA, unitsB] = parityOf(curve);
  const own = ratio(
    unitsB * b.token.scale * 10n ** BigInt(a.token.decimals),
    unitsA * a.token.scale * 10n ** BigInt(b.token.decimals),
  );
  const say = (price: bigint): string => `${rounded(price)} ${nameOf(b)} for each ${nameOf(a)}`;
  const told = { price: rounded(own), inWords: say(own), isVouchedFor: false, warnings: [], concerns: [] };

  const priceOf = await getDollarPrices(context, [a.id, b.id]);
  // Price services do not say whether they apply a scaled token's multiplier.
  const [usdA, usdB] = [a, b].map(({ id, token }) =>
    token.scale === plainToken(0).scale ? priceOf(id).usd : undefined,
  );
  if (!usdA || !usdB) {
    const warning = `${nameOf(usdA ? b : a)} has no dependable market price to check the pool's against. Whoever holds or can mint one of the tokens can sell it to the pool and take the other.`;
    return { ...told, warnings: [warning] };
  }
  const market = ratio(usdA, usdB);
  if (max(own, market) * 100n <= min(own, market) * (100n + FAR_PERCENT)) {
    const root = BigInt(Math.round(Math.sqrt(Number(market) / Number(own)) * PARTS));
    return { ...told, isVouchedFor: true, lossPercent: lossPercent(curve, (curve.sqrtPrice * root) / BigInt(PARTS)) };
  }
  return {
    ...told,
    warnings: [`The pool's price is far from the market's, which is ${say(market)}. Traders will take the difference.`],
    concerns: [`The pool's price is more than ${FAR_PERCENT}% from the market's.`],
  };
}
