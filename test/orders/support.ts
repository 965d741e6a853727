import { vi } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { serveLoopback } from "../support/loopback.ts";
import { decideAsOwner } from "../support/owner.ts";

export const DAY = 24 * 60 * 60 * 1000;

/** Gives the first truthy result. */
export const until = (check, timeout = 100_000) => vi.waitUntil(check, { timeout, interval: 50 });

export const orderOf = async (purser, orderId) => (await purser.call("list_orders", { orderId })).orders[0];

/** Newest first. */
export const eventsOf = async (purser, orderId) => (await purser.call("list_orders", { orderId })).events;

/** Approves a request as the owner would, and gives its id once a server has carried it out. */
export async function approved(purser, { operationId }) {
  await decideAsOwner(purser, operationId, true, { carried: true });
  await until(async () => (await purser.call("get_operations", { operationId })).operations[0].status === "confirmed");
  return operationId;
}

/** The list, once a server has looked at the orders since the clock was moved on. */
export function lookedAfter(purser) {
  const since = Date.now() - 10_000;
  return until(async () => {
    const list = await purser.call("list_orders");
    return Date.parse(list.lastLookedAt) >= since && list;
  });
}

export async function startHook() {
  const posts = [];
  const url = await serveLoopback((_request, response, body) => {
    posts.push(JSON.parse(body));
    response.end();
  });
  return { url, posts };
}

const ROUND_MS = 12_000;

/**
 * Jupiter's price list, from `prices[mint]`: `{ usd, liquidity? }`. It also brings on a server's rounds, by moving
 * this process's clock. `skip` is how that is done.
 */
export function priceFeed(prices, skip = skipAhead) {
  const feed = { requests: 0, script: undefined };
  feed.answer = (request, response) => {
    feed.requests++;
    const { mint: scripted, ticks = [] } = feed.script ?? {};
    const mints = new URL(request.url, "http://127.0.0.1").searchParams.get("ids").split(",");
    const rows = mints.flatMap((mint) => {
      const price = mint === scripted && ticks.length > 0 ? ticks.shift() : prices[mint];
      return price ? [[mint, { usdPrice: Number(price.usd), liquidity: Number(price.liquidity ?? 1e6) }]] : [];
    });
    response.end(JSON.stringify(Object.fromEntries(rows)));
  };
  /** Moves the clock a round at a time: once each round has been asked for, or has had time to be. */
  feed.roundsUntil = (check) => {
    let [seen, at] = [-1, 0];
    return until(async () => {
      const result = await check();
      if (!result && performance.now() - at > (feed.requests > seen ? 400 : 1500)) {
        [seen, at] = [feed.requests, performance.now()];
        skip(ROUND_MS);
      }
      return result;
    });
  };
  /** Gives one token these prices, one a request. */
  feed.play = (mint, ticks) => {
    feed.script = { mint, ticks };
    return feed.roundsUntil(() => ticks.length === 0);
  };
  return feed;
}
