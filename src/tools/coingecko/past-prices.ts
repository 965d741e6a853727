import { LRUCache } from "lru-cache";
import { attempt } from "../../core/attempt.ts";
import { now } from "../../core/clock.ts";
import { timeLeft } from "../../core/deadline.ts";
import { mostFirst } from "../../core/figures.ts";
import { tradedMint } from "../../core/known-tokens.ts";
import type { ServiceCall, Services } from "../../core/services.ts";
import { getCandles } from "./candles.ts";
import { getTokenPools } from "./pools.ts";

const HOUR_MS = 3_600_000;
/** A request gives 1,000 candles. Each window overlaps the one before by a day, for the hours with no trade. */
const CANDLES = 1000;
const STALEST_HOURS = 24;
const WINDOW_HOURS = CANDLES - STALEST_HOURS - 1;
/** In a shallower pool, anyone can set the price. */
const LEAST_LIQUIDITY_USD = 10_000;
const LEAST_TIME_MS = 1000;

interface Known {
  /** By mint; empty for one with no pool deep enough. */
  pools: LRUCache<string, { address?: string; isListed: boolean }>;
  /** Closing prices by the hour, for windows that are over. */
  windows: LRUCache<string, Map<number, number>>;
}

/** What each server has looked up, so that a call which ran out of requests is carried on by the next. */
const known = new WeakMap<Services, Known>();

const hourOf = (time: number): number => Math.floor(time / HOUR_MS);
const windowOf = (time: number): number => Math.floor(hourOf(time) / WINDOW_HOURS);

async function poolOf(call: ServiceCall, mint: string): Promise<{ address?: string; isListed: boolean }> {
  const { value: pools } = await getTokenPools(call, mint);
  const [deepest] = mostFirst(pools, ({ liquidityUsd }) => liquidityUsd);
  const isDeep = (deepest?.liquidityUsd ?? 0) >= LEAST_LIQUIDITY_USD;
  return { address: isDeep ? deepest?.address : undefined, isListed: pools.length > 0 };
}

async function closesOf(call: ServiceCall, pool: string, token: string, end: number): Promise<Map<number, number>> {
  const before = end < now() ? end / 1000 : undefined;
  const { value } = await getCandles(call, pool, { interval: "1h", limit: CANDLES, token, before });
  return new Map(value.candles.map(({ startMs, close }) => [hourOf(startMs), close]));
}

/** Mainnet prices at past times: the close of that hour in the token's deepest pool. It stops at the first failure. */
export async function getPastPrices(
  call: ServiceCall,
  wanted: ReadonlyMap<string, number[]>,
): Promise<{ at(token: string, time: number): number | undefined; unlisted: Set<string>; failure?: string }> {
  const memory: Known = known.get(call.services) ?? {
    pools: new LRUCache({ max: 5000, ttl: 6 * HOUR_MS }),
    windows: new LRUCache({ max: 200 }),
  };
  known.set(call.services, memory);
  const found = new Map<string, Map<number, number>>();
  const unlisted = new Set<string>();
  let failure: string | undefined;

  async function ask<T>(request: (brief: ServiceCall) => Promise<T>): Promise<T | undefined> {
    if (timeLeft(call) < LEAST_TIME_MS) failure ??= "Time ran out.";
    const answer = failure ? undefined : await attempt(call, request);
    // A pool that CoinGecko has dropped says nothing of the next one.
    if (answer?.failure?.code !== "NOT_FOUND") failure ??= answer?.failure?.message;
    return answer?.value;
  }

  for (const [token, times] of wanted) {
    const mint = tradedMint(token);
    const pool = memory.pools.get(mint) ?? (await ask((brief) => poolOf(brief, mint)));
    if (!memory.pools.has(mint)) memory.pools.set(mint, pool);
    if (pool?.isListed === false) unlisted.add(token);
    const address = pool?.address;
    if (!address) continue;
    for (const window of new Set(times.map(windowOf))) {
      const [key, end] = [`${address} ${mint} ${window}`, (window + 1) * WINDOW_HOURS * HOUR_MS];
      const closes = memory.windows.get(key) ?? (await ask((brief) => closesOf(brief, address, mint, end)));
      if (closes) found.set(`${token} ${window}`, closes);
      if (end < now()) memory.windows.set(key, closes);
    }
  }

  function at(token: string, time: number): number | undefined {
    const closes = found.get(`${token} ${windowOf(time)}`);
    for (let age = 0; closes && age <= STALEST_HOURS; age++) {
      const close = closes.get(hourOf(time) - age);
      if (close !== undefined) return close;
    }
    return undefined;
  }
  return { at, unlisted, failure: failure && `Some dollar values are missing. ${failure} Ask again for more of them.` };
}
