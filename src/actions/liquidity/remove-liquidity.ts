import { z } from "zod";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL, spending, type Units } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import { type Amounts, amountsOf, feesOf } from "../../tools/meteora/curve.ts";
import { claimFees, closePosition, removeLiquidity as instruction } from "../../tools/meteora/instructions.ts";
import { METEORA_PROGRAM, type Pool } from "../../tools/meteora/layouts.ts";
import type { HeldPosition } from "../../tools/meteora/pools.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { BPS, minimumOf, show } from "../../tools/trade/pair.ts";
import { setupAndCleanup } from "../../tools/trade/setup.ts";
import { leastAcceptable } from "../../tools/trade/swap-request.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { slippageBps } from "../swap/terms.ts";
import { readPool } from "./read-pool.ts";

const MOST_NAMED = 3;

interface Withdrawal {
  position: HeldPosition;
  /** Zero where only fees are claimed. */
  liquidity: bigint;
  principal: Amounts;
  fees: Amounts;
}

const isSomething = (amounts: Amounts): boolean => amounts.some((units) => units > 0n);
const hasLocked = ({ vesting, lockedForEver }: HeldPosition): boolean => vesting + lockedForEver > 0n;

function withdrawalFrom(pool: Pool, position: HeldPosition, percent: number): Withdrawal | [] {
  const share = (position.unlocked * BigInt(Math.round(percent * 100))) / BPS;
  const [principal, fees] = [amountsOf(pool, share, "out"), feesOf(pool, position)];
  const liquidity = isSomething(principal) ? share : 0n;
  return liquidity > 0n || isSomething(fees) ? { position, liquidity, principal, fees } : [];
}

function refuseNothing({ address }: Pool, positions: HeldPosition[], percent: number): never {
  if (positions.length === 0)
    throw new PurserError("NOT_FOUND", `This wallet has no position in pool ${address}.`, "Check get_portfolio.");
  const why = positions.some(hasLocked) ? "its liquidity is locked" : "that share of it comes to nothing";
  const problem = `The position has no fees to claim${percent > 0 ? `, and ${why}` : ""}.`;
  throw new PurserError("INVALID_INPUT", problem, "Fees build up as others trade; get_portfolio shows what it holds.");
}

const withSign = (totals: Units, sign: bigint): Units =>
  Object.fromEntries(
    Object.entries(totals).flatMap(([token, units]) => (units * sign > 0n ? [[token, units * sign]] : [])),
  );

export const removeLiquidity = defineWrite({
  name: "remove_liquidity",
  title: "Take liquidity or fees out of a pool",
  description:
    "Takes this wallet's liquidity out of a Meteora DAMM v2 pool, and claims its fees. With percent 0 it only claims fees, also on locked liquidity.",
  toolset: "liquidity",
  input: {
    pool: fields.plainAddress("From get_portfolio"),
    percent: z.number().min(0).max(100).multipleOf(0.01).default(100).describe("Of the liquidity that is not locked"),
    slippageBps,
  },
  output: {
    pool: z.string(),
    withdrawals: z.array(
      z.object({ token: z.string(), expectedReceived: z.string(), minReceived: z.string(), fees: z.string() }),
    ),
    closesPosition: z.boolean(),
  },
  examples: [
    { request: "Take half of my liquidity out of that pool.", input: { pool: EXAMPLE.pool, percent: 50 } },
    { request: "Take out the rest.", input: { pool: EXAMPLE.pool } },
  ],
  async plan({ percent, slippageBps, ...input }, context) {
    const { pool, sides, positions, at: atPool } = await readPool(context, input.pool);
    const [first, ...others] = positions.flatMap((position) => withdrawalFrom(pool, position, percent));
    const { position, liquidity, principal, fees } = first ?? refuseNothing(pool, positions, percent);
    const legs = sides.map((side) => ({ ...side, comesBack: true }));
    const { setup, cleanup, rent, upFront } = await setupAndCleanup(context.chain, atPool.wallet, legs);

    const terms = ([0, 1] as const).map((index) => {
      const to = sides[index];
      const arriving = (units: bigint): bigint => units - transferFee(to.token, units);
      const [own, earned] = [arriving(principal[index]), arriving(fees[index])];
      const [expected, rentFromIt] = [own + earned, to.id === SOL ? rent : 0n];
      const agreed = leastAcceptable({ to, least: 0n }, expected, context.approvedReceives, rentFromIt, "The position");
      // Fees can only grow, so the minimum that the program enforces is on the rest.
      const threshold = max(minimumOf(own, slippageBps), agreed - earned);
      return { to, expected, earned, threshold, least: threshold + earned };
    });
    const at = { ...atPool, nft: position.nft, nftAccount: position.nftAccount };
    // A position may also have rewards to claim, and the program does not close it until they are.
    const mustStay = hasLocked(position) || position.isShared || pool.hasFirstReward || pool.hasSecondReward;
    const closes = liquidity === position.unlocked && !mustStay;
    const calls = [
      ...(liquidity > 0n ? [instruction(at, liquidity, terms.map(({ threshold }) => threshold) as Amounts)] : []),
      claimFees(at),
      ...(closes ? [closePosition(at)] : []),
    ];
    const net = spending(...terms.map(({ to, least }): [string, bigint] => [to.id, least]), [SOL, -rent]);
    const step = {
      instructions: [...setup, ...calls, ...cleanup],
      upFront,
      payments: [],
      intent: { receives: withSign(net, 1n), spends: withSign(net, -1n) },
      commitment: new Commitment({ program: METEORA_PROGRAM, spentReceipts: closes ? [position.nft] : [] }),
    };
    const what = liquidity > 0n ? `Take ${percent}% of the liquidity and all fees` : "Claim the fees";
    const least = terms.map(({ to, least }) => show(least, to)).join(" and ");
    const rest = others.slice(0, MOST_NAMED).map((other) => other.position.address);
    return {
      summary: `${what} from Meteora pool ${pool.address}, for at least ${least}${closes ? ", and close the position" : ""}.`,
      steps: [step],
      details: {
        pool: pool.address,
        withdrawals: terms.map(({ to: { id, token }, expected, least, earned }) => ({
          token: id,
          expectedReceived: formatTokens(expected, token),
          minReceived: formatTokens(least, token),
          fees: formatTokens(earned, token),
        })),
        closesPosition: closes,
      },
      warnings: [
        ...(percent > 0 && hasLocked(position) ? ["The position's locked liquidity stays in the pool."] : []),
        ...(rest.length > 0
          ? [`The wallet has more positions in this pool. Give each as pool: ${rest.join(", ")}.`]
          : []),
      ],
      exchange: liquidity > 0n ? { slippageBps, priceImpactPercent: 0 } : undefined,
    };
  },
});
