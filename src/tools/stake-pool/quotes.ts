import type { Fee, StakePool } from "./layouts.ts";

// The program's own arithmetic. Every rounding favours the pool.

type Terms = Pick<StakePool, "totalLamports" | "supply" | "depositFee" | "referralPercent" | "withdrawalFee">;

const feeOn = (units: bigint, { numerator, denominator }: Fee): bigint =>
  denominator === 0n ? 0n : (units * numerator + denominator - 1n) / denominator;

/** The SOL that pool tokens stand for, before any fee. */
export const lamportsFor = ({ totalLamports, supply }: Terms, units: bigint): bigint =>
  supply === 0n ? 0n : (units * totalLamports) / supply;

export const quoteWithdrawal = (pool: Terms, units: bigint): bigint =>
  lamportsFor(pool, units - feeOn(units, pool.withdrawalFee));

export interface DepositQuote {
  /** Pool tokens, after the fee. The instruction's minimum bounds these. */
  units: bigint;
  /** The part of the fee that comes back, since the depositor names itself as the referrer. */
  rebate: bigint;
  /** The SOL that withdrawing all of it straight away would give. */
  worth: bigint;
}

export function quoteDeposit(pool: Terms, lamports: bigint): DepositQuote {
  const { totalLamports, supply } = pool;
  const minted = totalLamports === 0n || supply === 0n ? lamports : (lamports * supply) / totalLamports;
  const fee = feeOn(minted, pool.depositFee);
  const [units, rebate] = [minted - fee, (fee * BigInt(pool.referralPercent)) / 100n];
  const after = { ...pool, totalLamports: totalLamports + lamports, supply: supply + minted };
  return { units, rebate, worth: quoteWithdrawal(after, units + rebate) };
}

/** The most pool tokens for which a withdrawal is sure to take no more than `lamports`. */
export function unitsWithin({ totalLamports, supply, withdrawalFee }: Terms, lamports: bigint): bigint {
  const { numerator, denominator } = withdrawalFee;
  const burnt = (lamports * supply) / totalLamports;
  return denominator > numerator ? (burnt * denominator) / (denominator - numerator) : burnt;
}
