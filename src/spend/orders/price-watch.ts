import { attempt } from "../../core/attempt.ts";
import { chunk } from "../../core/chunk.ts";
import { ageOf, type Instant, instant } from "../../core/clock.ts";
import { tradedMint } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { ServiceCall } from "../../core/services.ts";
import { getJupiterPrices, JUPITER_PRICE_BATCH } from "../../tools/jupiter/prices.ts";
import { assess } from "../policy/dollar-prices.ts";
import { onMainnet } from "../policy/pricing.ts";
import type { Quantity } from "../policy/quantity.ts";
import type { Order } from "./order.ts";
import { sideReached } from "./trigger.ts";

/** Longer than a price is cached, so that two rounds are two readings. */
const ROUND_MS = 11_000;
/** With many tokens a round lasts longer, so that watching takes at most half of Jupiter's keyless allowance. */
const BATCH_MS = 4000;
/** A reading confirms the one before it only if no more rounds than this could have come between. */
const MOST_ROUNDS_APART = 6;

export interface Tick {
  usd: Quantity;
  /** Setting this price would be cheap. */
  isThin: boolean;
}

/** Fresh prices by token, in one request for each 50. A token that has none is left out. */
export async function getTicks(call: ServiceCall, network: Network, tokens: string[]): Promise<Map<string, Tick>> {
  const mintOf = (token: string): string => tradedMint(onMainnet(network, token));
  const byMint = new Map<string, Tick>();
  for (const mints of chunk([...new Set(tokens.map(mintOf))].sort(), JUPITER_PRICE_BATCH)) {
    const { value: reply } = await attempt(call, (brief) => getJupiterPrices(brief, mints));
    if (!reply || reply.stale) continue;
    for (const quotation of reply.value) {
      const { usd } = assess({ ...quotation, liquidityUsd: Number.POSITIVE_INFINITY }, reply);
      if (usd) byMint.set(quotation.mint, { usd, isThin: assess(quotation, reply).why === "thin" });
    }
  }
  return new Map(
    tokens.flatMap((token) => {
      const tick = byMint.get(mintOf(token));
      return tick ? [[token, tick] as const] : [];
    }),
  );
}

/** Reads prices in rounds, and tells which orders' prices have held for two in a row. */
export class PriceWatch {
  private last?: { endedAt: Instant; pauseMs: number; ticks: Map<string, Tick> };

  isDue(): boolean {
    return !this.last || ageOf(this.last.endedAt) >= this.last.pauseMs;
  }

  async round(call: ServiceCall, network: Network, orders: Order[]): Promise<{ order: Order; usd: Quantity }[]> {
    const { last } = this;
    const before = last && ageOf(last.endedAt) < MOST_ROUNDS_APART * last.pauseMs ? last.ticks : undefined;
    const tokens = [...new Set(orders.flatMap(({ trigger }) => trigger?.token ?? []))];
    const pauseMs = Math.max(ROUND_MS, Math.ceil(tokens.length / JUPITER_PRICE_BATCH) * BATCH_MS);
    this.last = { endedAt: instant(), pauseMs, ticks: new Map() };
    const ticks = await getTicks(call, network, tokens);
    this.last = { endedAt: instant(), pauseMs, ticks };
    return orders.flatMap((order) => {
      const { trigger, call: spends } = order;
      const [first, second] = [before, ticks].map((all) => trigger && all?.get(trigger.token));
      if (!trigger || !first || !second || (spends && (first.isThin || second.isThin))) return [];
      const side = sideReached(trigger, second.usd);
      return side && side === sideReached(trigger, first.usd) ? [{ order, usd: second.usd }] : [];
    });
  }
}
