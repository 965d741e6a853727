import { attempt, missing } from "../../core/attempt.ts";
import { timeLeft } from "../../core/deadline.ts";
import { mostFirst, roundUsd, total } from "../../core/figures.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getHolders } from "../../tools/coingecko/holders.ts";
import { getLockedLiquidity, getTokenPools } from "../../tools/coingecko/pools.ts";
import { getTokenPairs } from "../../tools/dexscreener/pairs.ts";
import { concentration, type Finding } from "../../tools/finding.ts";
import { getRugCheckFindings } from "../../tools/rugcheck/report.ts";
import { describeSpan } from "./shared.ts";

export interface Evidence {
  findings: Finding[];
  unavailable: string[];
}

export interface Liquidity {
  liquidityUsd: number | null;
  deepestPool: string;
  oldestPoolAt: string | null;
  lockedLiquidityPercent?: number;
}

interface Venue {
  address: string;
  liquidityUsd: number | null;
  createdAt: string | null;
}

const THIN_USD = 10_000;
const EXTRA_WAIT_MS = 6000;
const YOUNG_MS = 7 * 86_400_000;

/** An old answer says so beside each finding that rests on it. */
const sourceOf = ({ source, stale, ageSeconds }: Fetched<unknown>): string =>
  stale ? `${source}, ${ageSeconds} s ago` : source;

function judgePools(fetched: Fetched<Venue[]>): { findings: Finding[]; liquidity?: Liquidity } {
  const source = sourceOf(fetched);
  const pools = mostFirst(fetched.value, ({ liquidityUsd }) => liquidityUsd);
  const [deepest] = pools;
  if (!deepest)
    return { findings: [{ level: "warning", message: "No pool is listed, so there may be no way to sell.", source }] };
  const usd = deepest.liquidityUsd === null ? null : roundUsd(total(pools.map(({ liquidityUsd }) => liquidityUsd)));
  const [oldestPoolAt = null] = pools.flatMap(({ createdAt }) => createdAt ?? []).sort();
  const isThin = (usd ?? 0) < THIN_USD;
  const depth = `Liquidity is ${usd === null ? "not stated" : `$${usd}`} in ${pools.length} listed pool${pools.length === 1 ? "" : "s"}`;
  const message = isThin ? `${depth}: a small sale may move the price a long way.` : `${depth}.`;
  const findings: Finding[] = [{ level: isThin ? "warning" : "info", message, source }];
  if (oldestPoolAt) {
    const age = Date.now() - Date.parse(oldestPoolAt);
    const level = age < YOUNG_MS ? "warning" : "info";
    findings.push({ level, message: `The oldest listed pool is ${describeSpan(age)} old.`, source });
  }
  return { findings, liquidity: { liquidityUsd: usd, deepestPool: deepest.address, oldestPoolAt } };
}

/** A figure that no finding rests on. It is left out when it is slow to come, missing or old. */
async function extra<T>(call: ServiceCall, ask: (call: ServiceCall) => Promise<Fetched<T>>): Promise<T | undefined> {
  const deadline = call.deadline - Math.max(0, timeLeft(call) - EXTRA_WAIT_MS);
  const { value: fetched } = await attempt({ ...call, deadline }, ask);
  return fetched?.stale ? undefined : fetched?.value;
}

/** CoinGecko's pools, else DexScreener's. */
export async function checkLiquidity(call: ServiceCall, mint: string): Promise<Evidence & { liquidity?: Liquidity }> {
  const first = await attempt(call, (brief) => getTokenPools(brief, mint));
  const second = first.value?.value.length ? undefined : await attempt(call, (brief) => getTokenPairs(brief, mint));
  const pools = second?.value ?? first.value;
  const unavailable = [first, second].flatMap((source) => (source?.failure ? missing("Pools", source.failure) : []));
  const { findings = [], liquidity } = pools ? judgePools(pools) : {};
  if (!liquidity || second) return { findings, liquidity, unavailable };
  const locked = await extra(call, (brief) => getLockedLiquidity(brief, liquidity.deepestPool));
  return { findings, liquidity: { ...liquidity, lockedLiquidityPercent: locked ?? undefined }, unavailable };
}

export async function countHolders(call: ServiceCall, mint: string): Promise<number | undefined> {
  return (await extra(call, (brief) => getHolders(brief, mint)))?.count ?? undefined;
}

export async function checkWithRugCheck(call: ServiceCall, mint: string): Promise<Evidence> {
  const { value: report, failure } = await attempt(call, (brief) => getRugCheckFindings(brief, mint));
  if (failure) return { findings: [], unavailable: [missing("RugCheck", failure)] };
  return { findings: report.value.map((finding) => ({ ...finding, source: sourceOf(report) })), unavailable: [] };
}

/** For when the node will not list a token's largest accounts. */
export async function checkIndexedHolders(call: ServiceCall, mint: string): Promise<Evidence> {
  const { value: holders, failure } = await attempt(call, (brief) => getHolders(brief, mint));
  if (failure) return { findings: [], unavailable: [missing("Holders", failure)] };
  const { topTenPercent, developerPercent } = holders.value;
  const source = sourceOf(holders);
  const findings = topTenPercent === null ? [] : [concentration(topTenPercent, source)];
  if (developerPercent) {
    const level = developerPercent > 10 ? "warning" : "info";
    findings.push({ level, message: `The developer holds ${developerPercent}% of the supply.`, source });
  }
  return { findings, unavailable: topTenPercent === null ? [`Holders: ${source} has no figures for this token.`] : [] };
}
