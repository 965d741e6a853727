import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { figure, identifier, maybe, rows, time } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getOnchain, unknownPool } from "./client.ts";

/** CoinGecko gives no more than the latest 300 trades of the past day. */
export const TRADE_CAP = 300;

export interface Trade {
  time: string;
  side: "buy" | "sell";
  volumeUsd: number | null;
  /** Whole tokens, as decimal text. */
  amount: string | null;
  priceUsd: number | null;
  trader: string | null;
  signature: string;
}

export interface PoolTrades {
  /** The mint that was bought and sold; unknown when there are no trades. */
  token: string | null;
  /** Newest first. */
  trades: Trade[];
  capped: boolean;
}

const tokenAmount = maybe(
  z
    .string()
    .regex(/^\d{1,40}(\.\d{1,80})?$/)
    .transform((text) => (text.includes(".") ? text.replace(/\.?0*$/, "") : text)),
);

const swap = z.object({
  block_timestamp: time,
  tx_hash: identifier,
  tx_from_address: maybe(identifier),
  kind: z.enum(["buy", "sell"]),
  from_token_address: maybe(identifier),
  to_token_address: maybe(identifier),
  from_token_amount: tokenAmount,
  to_token_amount: tokenAmount,
  price_from_in_usd: figure,
  price_to_in_usd: figure,
  volume_in_usd: figure,
});
type Swap = z.output<typeof swap>;

const swaps = rows(z.object({ attributes: swap }).transform(({ attributes }) => attributes));
const tradeList = z
  .object({ data: z.array(z.unknown()) })
  .transform(({ data }) => ({ swaps: data, capped: data.length >= TRADE_CAP }) as unknown)
  .pipe(z.object({ swaps, capped: z.boolean() }));

/** The side comes from which token the trader received: what `kind` means for a named token is not documented. */
function asTrade(swap: Swap, token: string | null): Trade {
  const isBuy = token && swap.to_token_address ? swap.to_token_address === token : swap.kind === "buy";
  return {
    time: swap.block_timestamp,
    side: isBuy ? "buy" : "sell",
    volumeUsd: swap.volume_in_usd,
    amount: isBuy ? swap.to_token_amount : swap.from_token_amount,
    priceUsd: isBuy ? swap.price_to_in_usd : swap.price_from_in_usd,
    trader: swap.tx_from_address,
    signature: swap.tx_hash,
  };
}

function tradedToken(pool: string, all: Swap[], wanted: string | undefined): string | null {
  const mints = new Set(all.flatMap((swap) => [swap.from_token_address ?? [], swap.to_token_address ?? []].flat()));
  if (wanted && mints.size > 0 && !mints.has(wanted)) {
    const remedy = `It trades ${[...mints].slice(0, 4).join(" and ")}.`;
    throw new PurserError("INVALID_INPUT", `The pool ${pool} does not trade ${wanted}.`, remedy);
  }
  const bases = all.map((swap) => (swap.kind === "buy" ? swap.to_token_address : swap.from_token_address));
  return wanted ?? bases.find((mint) => mint !== null) ?? null;
}

/** A pool's latest trades, as buys and sells of `token`, or else of the pool's base token. */
export async function getPoolTrades(
  call: ServiceCall,
  pool: string,
  { token: wanted, minVolumeUsd }: { token?: string; minVolumeUsd?: number },
): Promise<Fetched<PoolTrades>> {
  const { value, ...freshness } = await getOnchain(call, {
    path: `/networks/solana/pools/${pool}/trades`,
    query: { token: wanted, trade_volume_in_usd_greater_than: minVolumeUsd || undefined },
    reply: tradeList,
    freshMs: 10_000,
    refusal: unknownPool(pool, "If that is a token's mint, find_pools gives its pools."),
  });
  const token = tradedToken(pool, value.swaps, wanted);
  const trades = value.swaps
    .map((swap) => asTrade(swap, token))
    .filter(({ volumeUsd }) => !minVolumeUsd || (volumeUsd ?? 0) >= minVolumeUsd)
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return { ...freshness, value: { token, trades, capped: value.capped } };
}
