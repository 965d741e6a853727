import { rpcAddress } from "./accounts.ts";
import type { Chain } from "./rpc/connection.ts";

/** For planning only: the fee that is reported comes from the simulation. */
export const LAMPORTS_PER_SIGNATURE = 5000n;

const MOST_FEE_ADDRESSES = 128;

/** The upper quartile of recent blocks' lowest price for writing these accounts, in micro-lamports a compute unit. */
export async function getPriorityPrice(chain: Chain, writable: readonly string[]): Promise<bigint> {
  const recent = await chain.rpc
    .getRecentPrioritizationFees(writable.slice(0, MOST_FEE_ADDRESSES).map(rpcAddress))
    .send();
  const prices = recent.map(({ prioritizationFee }) => prioritizationFee).sort((a, b) => Number(a - b));
  return prices[Math.floor(prices.length * 0.75)] ?? 0n;
}
