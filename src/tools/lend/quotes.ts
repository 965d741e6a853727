import { min } from "../../core/amounts.ts";
import type { Market, Reserve, Rewards } from "./layouts.ts";

// The program's own arithmetic. Every rounding favours the market. A share is one base unit of the receipt token.

const ONE = 10n ** 12n;
const BPS = 10_000n;
const SECONDS_A_YEAR = 31_536_000n;
const MOST_REWARDS_BPS = 5000n;

type Prices = Pick<Market, "price" | "liquidityPrice">;

export const worthOf = ({ price }: Prices, shares: bigint): bigint => (shares * price) / ONE;

export const sharesToWithdraw = ({ price }: Prices, units: bigint): bigint => (units * ONE + price - 1n) / price;

/** The deposit is rounded once by each program. */
export function sharesForDeposit({ price, liquidityPrice }: Prices, units: bigint): bigint {
  const registered = (((units * ONE) / liquidityPrice) * liquidityPrice) / ONE;
  return (registered * ONE) / price;
}

/** The yearly interest that borrowers pay to lenders, after the protocol's fee. */
export function interestBps(reserve: Reserve): bigint {
  const supplied = (reserve.supplied * reserve.supplyPrice) / ONE;
  const borrowed = (reserve.borrowed * reserve.borrowPrice) / ONE;
  if (supplied === 0n) return 0n;
  return (BigInt(reserve.borrowRate) * (BPS - BigInt(reserve.feeOnInterest)) * borrowed) / (supplied * BPS);
}

/** The yearly rate of the rewards that are running at `now`, over `total` base units lent. */
export function rewardsBps(rewards: Rewards, total: bigint, now: bigint): bigint {
  const { leastTotal, start, duration, yearly, nextDuration, nextAmount } = rewards;
  const end = start + duration;
  if (start === 0n || now < start || now >= end + nextDuration || total === 0n || total < leastTotal) return 0n;
  const paid = now < end ? yearly : (nextAmount * SECONDS_A_YEAR) / nextDuration;
  return min((paid * BPS) / total, MOST_REWARDS_BPS);
}
