import { getEpochFee, getTransferFeeConfig } from "@solana/spl-token";
import type { Clock } from "../../chain/accounts.ts";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { transferFee } from "../token/token-transfer.ts";
import type { Token } from "../token/tokens.ts";
import { BPS, type Pair, show } from "../trade/pair.ts";
import { ageOf, divideUp, FEES_IN_BOTH, outputFor, parityOf } from "./curve.ts";
import type { Pool } from "./layouts.ts";
import { FEE_PARTS, tradingFee } from "./trading-fee.ts";

export const VENUE = "Meteora DAMM v2";

/** What must be sent for `units` to reach a pool, where the token's issuer takes a fee on the way. */
export function withTransferFee(token: Token, units: bigint): bigint {
  const config = getTransferFeeConfig(token.mint);
  if (!config || units === 0n) return units;
  const { transferFeeBasisPoints, maximumFee } = getEpochFee(config, token.clock.epoch);
  const kept = BPS - BigInt(transferFeeBasisPoints);
  return units + (kept > 0n ? transferFee(token, divideUp(units * BPS, kept)) : maximumFee);
}

/** What leaves the pool for what reaches it, after the pool's fee. Undefined if it holds too little. */
export function swapOutput(pool: Pool, sellsA: boolean, amount: bigint, fee: bigint): bigint | undefined {
  const lessFee = (units: bigint): bigint => units - divideUp(units * fee, FEE_PARTS);
  if (!sellsA && pool.collectFeeMode !== FEES_IN_BOTH) return outputFor(pool, sellsA, lessFee(amount));
  const output = outputFor(pool, sellsA, amount);
  return output && lessFee(output);
}

function feeNow(pool: Pool, sellsA: boolean, clock: Clock): bigint {
  const age = ageOf(pool, clock);
  if (pool.isDisabled || age < 0n)
    throw new PurserError("UNSUPPORTED", `Pool ${pool.address} is not open for trading.`, "Try again later.");
  const fee = tradingFee(pool, sellsA, age);
  if (fee !== undefined) return fee;
  const problem = `Pool ${pool.address} charges a kind of fee that Purser cannot quote.`;
  throw new PurserError("UNSUPPORTED", problem, "A fee that grows with the amount ends some hours after a launch.");
}

/** The price impact counts all that is lost against the pool's price, fees too: a stranger's pool may charge 99%. */
export function quotePool(
  pool: Pool,
  { from, to }: Pair,
  amount: bigint,
): { expected: bigint; priceImpactPercent: number; venues: string[] } {
  const sellsA = from.token.address === pool.mintA;
  const fee = feeNow(pool, sellsA, from.token.clock);
  const output = swapOutput(pool, sellsA, amount - transferFee(from.token, amount), fee);
  if (output === undefined) {
    const problem = `Pool ${pool.address} has too little liquidity to take ${show(amount, from)}.`;
    throw new PurserError("NOT_FOUND", problem, "Swap less, or wait until liquidity is added.");
  }
  const expected = output - transferFee(to.token, output);
  const [a, b] = parityOf(pool);
  const [paid, got] = sellsA ? [amount * b, expected * a] : [amount * a, expected * b];
  return { expected, priceImpactPercent: Number((max(0n, paid - got) * 1_000_000n) / paid) / 10_000, venues: [VENUE] };
}
