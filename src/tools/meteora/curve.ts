import type { Clock } from "../../chain/accounts.ts";
import { max, min, U64_MAX } from "../../core/amounts.ts";
import type { Pool, PoolPosition } from "./layouts.ts";

// A price is B's base units for one of A's. Its square root and liquidity both have 64 binary places.

/** Base units of a pool's two tokens. */
export type Amounts = [a: bigint, b: bigint];

export type Curve = Pick<
  Pool,
  "sqrtPrice" | "sqrtMinPrice" | "sqrtMaxPrice" | "liquidity" | "collectFeeMode" | "reserveA" | "reserveB"
>;

export const Q128: bigint = 1n << 128n;
export const FULL_RANGE = { sqrtMinPrice: 4_295_048_016n, sqrtMaxPrice: 79_226_673_521_066_979_257_578_248_091n };
export const FEES_IN_BOTH = 0;
/** Fees go back into such a pool, which has no price range and keeps the product of its reserves. */
const COMPOUNDING = 2;

export const divideUp = (amount: bigint, by: bigint): bigint => (amount + by - 1n) / by;
const divideDown = (amount: bigint, by: bigint): bigint => amount / by;

/** How many base units of each token one unit of liquidity stands for, as two fractions. */
function perLiquidity(curve: Curve): [[bigint, bigint], [bigint, bigint]] {
  const { sqrtPrice, sqrtMinPrice, sqrtMaxPrice, liquidity, reserveA, reserveB } = curve;
  if (curve.collectFeeMode === COMPOUNDING)
    return [
      [reserveA, liquidity],
      [reserveB, liquidity],
    ];
  return [
    [sqrtMaxPrice - sqrtPrice, sqrtPrice * sqrtMaxPrice],
    [sqrtPrice - sqrtMinPrice, Q128],
  ];
}

/** Rounding favours the pool: up for what goes in, and down for what comes out. */
export function amountsOf(curve: Curve, liquidity: bigint, way: "in" | "out"): Amounts {
  const divide = way === "in" ? divideUp : divideDown;
  return perLiquidity(curve).map(([units, per]) => divide(liquidity * units, per)) as Amounts;
}

/** The most liquidity that so much of token 0 or 1 pays for. Zero where the price is at the end of its range. */
export function liquidityFor(curve: Curve, side: 0 | 1, amount: bigint): bigint {
  const [units, per] = perLiquidity(curve)[side];
  return units === 0n ? 0n : (amount * per) / units;
}

/** The full-range pool that holds these amounts, or undefined if their price or size is past what a pool can hold. */
export function openingCurve([a, b]: Amounts): Curve | undefined {
  const at = (sqrtPrice: bigint): Curve => {
    return { ...FULL_RANGE, sqrtPrice, liquidity: 0n, collectFeeMode: FEES_IN_BOTH, reserveA: a, reserveB: b };
  };
  const paidFor = (sqrtPrice: bigint): Amounts => [
    liquidityFor(at(sqrtPrice), 0, a),
    liquidityFor(at(sqrtPrice), 1, b),
  ];
  let [low, high] = [FULL_RANGE.sqrtMinPrice + 1n, FULL_RANGE.sqrtMaxPrice - 1n];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    const [byA, byB] = paidFor(middle);
    [low, high] = byA <= byB ? [middle, high] : [low, middle];
  }
  // The larger amount sets the liquidity, so that the rounding of the price is lost in the smaller one's last unit.
  const sqrtPrice = a >= b ? low : high;
  const liquidity = min(...paidFor(sqrtPrice));
  return liquidity > 0n && liquidity < Q128 ? { ...at(sqrtPrice), liquidity } : undefined;
}

/** What a pool gives for `amount`, fees aside. Undefined if it holds too little. */
export function outputFor(curve: Curve, sellsA: boolean, amount: bigint): bigint | undefined {
  const { sqrtPrice, liquidity, reserveA, reserveB } = curve;
  if (liquidity === 0n) return undefined;
  if (curve.collectFeeMode === COMPOUNDING)
    return sellsA ? (reserveB * amount) / (reserveA + amount) : (reserveA * amount) / (reserveB + amount);
  if (sellsA) {
    const next = divideUp(liquidity * sqrtPrice, liquidity + amount * sqrtPrice);
    return next < curve.sqrtMinPrice ? undefined : (liquidity * (sqrtPrice - next)) / Q128;
  }
  const next = sqrtPrice + (amount * Q128) / liquidity;
  return next > curve.sqrtMaxPrice ? undefined : (liquidity * (next - sqrtPrice)) / (sqrtPrice * next);
}

/** Amounts of A and B that are worth the same at the pool's price. */
export const parityOf = ({ sqrtPrice }: Pick<Curve, "sqrtPrice">): Amounts => [Q128, sqrtPrice ** 2n];

/** What a deposit loses as traders take the pool to `market`, a square root. In a narrow range that is the whole gap. */
export function lossPercent(curve: Curve, market: bigint): number {
  const worthAt = (sqrtPrice: bigint): bigint => {
    const [a, b] = amountsOf({ ...curve, sqrtPrice }, Q128 * Q128, "out");
    return a * market ** 2n + b * Q128;
  };
  const [before, after] = [worthAt(curve.sqrtPrice), worthAt(max(curve.sqrtMinPrice, min(market, curve.sqrtMaxPrice)))];
  return before > after ? Number(((before - after) * 10_000n) / before) / 100 : 0;
}

/** Slots or seconds since the pool opened. Until it does, it takes deposits but neither trades nor pays them back. */
export const ageOf = (pool: Pool, clock: Clock): bigint =>
  (pool.countsSeconds ? clock.unixSeconds : clock.slot) - pool.activationPoint;

/** The trading fees that a position can claim. Locked liquidity earns them too. */
export function feesOf(pool: Pool, position: PoolPosition): Amounts {
  const liquidity = position.unlocked + position.vesting + position.lockedForEver;
  const earned = (pending: bigint, now: bigint, checkpoint: bigint): bigint =>
    min(U64_MAX, pending + (liquidity * BigInt.asUintN(256, now - checkpoint)) / Q128);
  return [
    earned(position.feeAPending, pool.feeAPerLiquidity, position.feeACheckpoint),
    earned(position.feeBPending, pool.feeBPerLiquidity, position.feeBCheckpoint),
  ];
}
