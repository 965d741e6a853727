import { max, min } from "../core/amounts.ts";
import type { Network } from "../core/networks.ts";
import { rpcAddress } from "./accounts.ts";
import type { Chain } from "./rpc/connection.ts";

/** For planning only: the fee that is reported comes from the simulation. */
export const LAMPORTS_PER_SIGNATURE = 5000n;

const MOST_FEE_ADDRESSES = 128;
/** Prices are in micro-lamports a compute unit. Estimates are blocks' lowest prices, so on mainnet mostly 0. */
const FLOOR_PRICE = 10_000n;
/** Estimates spike far above anything needed to land. */
const HIGHEST_PRICE = 1_000_000n;
const RAISE_FACTOR = 4n;
const MOST_RAISES = 3;

export interface Bidding {
  network: Network;
  /** How many tries at this operation have just expired. */
  expiries: number;
}

/** The price to offer for a compute unit. The caller still holds the whole fee to the owner's limits. */
export function bidOf(estimate: bigint, { network, expiries }: Bidding): bigint {
  const floor = network === "mainnet" || expiries > 0 ? FLOOR_PRICE : 0n;
  return max(floor, min(estimate, HIGHEST_PRICE)) * RAISE_FACTOR ** BigInt(Math.min(expiries, MOST_RAISES));
}

/** The upper quartile of recent blocks' lowest price for writing these accounts, in micro-lamports a compute unit. */
export async function getPriorityPrice(chain: Chain, writable: readonly string[]): Promise<bigint> {
  const recent = await chain.rpc
    .getRecentPrioritizationFees(writable.slice(0, MOST_FEE_ADDRESSES).map(rpcAddress))
    .send();
  const prices = recent.map(({ prioritizationFee }) => prioritizationFee).sort((a, b) => Number(a - b));
  return prices[Math.floor(prices.length * 0.75)] ?? 0n;
}
