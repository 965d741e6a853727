import { max, min } from "../../core/amounts.ts";
import { divideUp } from "./curve.ts";
import type { Pool } from "./layouts.ts";

/** A fee is a number of these parts. */
export const FEE_PARTS = 1_000_000_000n;
const BPS = 10_000n;
const ONE = 1n << 64n;
const MODES = ["time", "time, exponential", "size", "price", "price, exponential"] as const;

/** In the program's own fixed point, and with its rounding. */
function power(base: bigint, exponent: bigint): bigint {
  let result = ONE;
  for (let [square, left] = [base, exponent]; left > 0n; [square, left] = [(square * square) / ONE, left / 2n])
    if (left % 2n === 1n) result = (result * square) / ONE;
  return result;
}

/** A launch pool's fee may fall with time or as its price rises, or for a while grow with the size of a purchase. */
function baseFee(pool: Pool, sellsA: boolean, age: bigint): bigint | undefined {
  const { cliff, terms, reduction } = pool.baseFee;
  const [mode, periods] = [MODES[pool.baseFee.mode], BigInt(pool.baseFee.periods)];
  const [lowHalf, highHalf] = [BigInt.asUintN(32, terms), terms >> 32n];
  if (!mode) return undefined;
  if (mode === "size") return sellsA || terms === 0n || age > lowHalf ? cliff : undefined;
  if (terms === 0n) return cliff;
  const risen = max(0n, pool.sqrtPrice - pool.openingSqrtPrice);
  const byPrice = (): bigint => (age > highHalf ? periods : (risen * BPS) / pool.openingSqrtPrice / lowHalf);
  const passed = min(periods, mode === "time" || mode === "time, exponential" ? age / terms : byPrice());
  if (mode === "time" || mode === "price") return cliff - passed * reduction;
  return (cliff * power(ONE - (reduction * ONE) / BPS, passed)) / ONE;
}

/** The fee of a trade, `age` slots or seconds after the pool opened. Undefined for a kind that is not worked out here. */
export function tradingFee(pool: Pool, sellsA: boolean, age: bigint): bigint | undefined {
  const { isOn, volatility, binStep, control } = pool.dynamicFee;
  const base = baseFee(pool, sellsA, age);
  if (base === undefined) return undefined;
  const dynamic = isOn ? divideUp((volatility * BigInt(binStep)) ** 2n * BigInt(control), 100_000_000_000n) : 0n;
  return min(base + dynamic, pool.feeVersion === 0 ? 500_000_000n : 990_000_000n);
}
