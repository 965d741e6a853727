import { sum } from "../core/amounts.ts";
import { getPriorityPrice } from "./fees.ts";
import type { Chain } from "./rpc/connection.ts";
import { PassingFault } from "./rpc/exchange.ts";

const SAMPLE_MINUTES = 5;
/** Raydium's SOL/USDC pool. With no account named, a node gives each block's lowest price, which is nearly always 0. */
const BUSY_ON_MAINNET = "58oQChx4yWmvKdwLLZzBi4ChoCc2fqCUWBkwMihLYQo2";

export const FEE_LEVELS = ["none", "low", "medium", "high"] as const;
/** The most micro-lamports a compute unit at each level but the last. */
const FEE_BOUNDS = [0n, 10_000n, 500_000n];

export interface Pace {
  tps: number;
  /** Without validators' votes, where the node counts them apart. */
  userTps: number | null;
  slotMs: number;
}

/** Averaged over the last minutes. Undefined when the node has no samples. */
export async function getPace(chain: Chain): Promise<Pace | undefined> {
  const samples = await chain.rpc.getRecentPerformanceSamples(SAMPLE_MINUTES).send();
  const total = (count: (sample: (typeof samples)[number]) => bigint | number): number =>
    Number(sum(samples.map((sample) => BigInt(count(sample)))));
  const [seconds, slots] = [total((sample) => sample.samplePeriodSecs), total((sample) => sample.numSlots)];
  if (seconds === 0 || slots === 0) return undefined;
  const countsVotes = samples.every((sample) => typeof sample.numNonVoteTransactions === "bigint");
  return {
    tps: Math.round(total((sample) => sample.numTransactions) / seconds),
    userTps: countsVotes ? Math.round(total((sample) => sample.numNonVoteTransactions) / seconds) : null,
    slotMs: Math.round((seconds * 1000) / slots),
  };
}

export async function getFeeLevel(chain: Chain): Promise<{ level: (typeof FEE_LEVELS)[number]; price: bigint }> {
  const { network } = await chain.cluster();
  const price = await getPriorityPrice(chain, network === "mainnet" ? [BUSY_ON_MAINNET] : []);
  return { price, level: FEE_LEVELS[FEE_BOUNDS.findIndex((bound) => price <= bound)] ?? "high" };
}

export const HEALTHS = ["ok", "unhealthy", "unknown"] as const;

/** A node that is behind answers with an error. One that lacks the method, or limits us, has said nothing. */
export async function getHealth(chain: Chain): Promise<(typeof HEALTHS)[number]> {
  try {
    return (await chain.rpc.getHealth().send()) === "ok" ? "ok" : "unhealthy";
  } catch (error) {
    if (error instanceof PassingFault && error.code === "UPSTREAM_UNAVAILABLE") return "unhealthy";
    throw error;
  }
}
