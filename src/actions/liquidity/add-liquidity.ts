import { z } from "zod";
import { min, U64_MAX } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, resolveToken, SOL } from "../../core/known-tokens.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { ageOf, liquidityFor, Q128 } from "../../tools/meteora/curve.ts";
import { createPosition, addLiquidity as instruction } from "../../tools/meteora/instructions.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { type Funding, readFunding } from "../../tools/trade/funding.ts";
import { BPS, type Side, show } from "../../tools/trade/pair.ts";
import type { PlanContext } from "../context.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { slippageBps } from "../swap/terms.ts";
import { costOf, depositStep, newPosition, POSITION_BYTES, tokenWarnings } from "./deposit.ts";
import { checkPrice } from "./price.ts";
import { readPool } from "./read-pool.ts";

const NOT_OPEN = "The pool has yet to open, and nothing can be taken out of it until it does.";

/** The most of a token that an approval leaves for the pool. That of SOL includes a new position's rent. */
async function approvedFor({ chain, approvedSpends }: PlanContext, { id }: Side, isNew: boolean): Promise<bigint> {
  const approved = approvedSpends?.[asSpent(id)];
  if (approved === undefined || id !== SOL || !isNew) return approved ?? U64_MAX;
  const rents = [chain.rent(POSITION_BYTES), tokenAccountRent(chain, { program: TOKEN_2022_PROGRAM })];
  return (await Promise.all(rents)).reduce((left, rent) => left - rent, approved);
}

export const addLiquidity = defineWrite({
  name: "add_liquidity",
  title: "Add liquidity to a pool",
  description:
    "Puts both tokens into a Meteora DAMM v2 pool, to earn its fees. Give the amount of one; the pool's price sets the other's.",
  toolset: "liquidity",
  input: {
    pool: fields.plainAddress("From create_pool or get_portfolio"),
    token: fields.token("One of its two tokens"),
    amount: fields.amount('Whole tokens of it, or "all"'),
    slippageBps: slippageBps.describe("How much more of the other token may go in; 100 is 1%"),
  },
  output: {
    pool: z.string(),
    positionNft: z.string(),
    price: z.string(),
    deposits: z.array(z.object({ token: z.string(), amount: z.string(), maxAmount: z.string() })),
  },
  examples: [
    { request: "Add 1 SOL of liquidity to that pool.", input: { pool: EXAMPLE.pool, token: "SOL", amount: "1" } },
  ],
  async plan({ amount, slippageBps, ...input }, context) {
    const { chain } = context;
    const { pool, sides, positions, at: atPool } = await readPool(context, input.pool);
    const id = asSpent(resolveToken((await chain.cluster()).network, input.token));
    if (!sides.some((side) => side.id === id)) {
      const remedy = `Give ${sides[0].id} or ${sides[1].id} as token.`;
      throw new PurserError("INVALID_INPUT", `Pool ${pool.address} does not hold ${id}.`, remedy);
    }
    const [named, other] = sides[0].id === id ? ([0, 1] as const) : ([1, 0] as const);
    const given = await readFunding(chain, atPool.wallet, sides[named], amount);
    const arriving = given.amount - transferFee(sides[named].token, given.amount);
    const liquidity = liquidityFor(pool, named, arriving);
    if (liquidity === 0n || liquidity >= Q128) {
      const problem = `At its present price, the pool cannot take ${show(given.amount, sides[named])}.`;
      throw new PurserError("INVALID_INPUT", problem, "Give another amount, or name the other token.");
    }
    const expected = costOf(pool, liquidity, sides);
    // Whoever shares a position could take out what is added to it.
    const own = positions.find(({ isShared }) => !isShared);
    const slipped = (expected[other] * (BPS + BigInt(slippageBps))) / BPS;
    const need = { least: expected[other], most: min(slipped, await approvedFor(context, sides[other], !own)) };
    const [matching, price] = await Promise.all([
      readFunding(chain, atPool.wallet, sides[other], need),
      checkPrice(context, pool, sides),
    ]);
    const fundings: [Funding, Funding] = named === 0 ? [given, matching] : [matching, given];
    const at = { ...atPool, ...(own ? { nft: own.nft, nftAccount: own.nftAccount } : newPosition()) };
    const adding = instruction(at, liquidity, [fundings[0].amount, fundings[1].amount]);
    const calls = own ? [adding] : [createPosition(at), adding];
    const waits = ageOf(pool, sides[0].token.clock) < 0n ? [NOT_OPEN] : [];
    return {
      summary: `Add ${show(given.amount, sides[named])} and at most ${show(matching.amount, sides[other])} to Meteora pool ${pool.address}. Its price is ${price.inWords}.`,
      steps: [await depositStep(chain, { at, sides, fundings, expected, price }, calls, POSITION_BYTES)],
      details: {
        pool: pool.address,
        positionNft: at.nft,
        price: price.price,
        deposits: ([0, 1] as const).map((side) => ({
          token: sides[side].id,
          amount: formatTokens(expected[side], sides[side].token),
          maxAmount: formatTokens(fundings[side].amount, sides[side].token),
        })),
      },
      warnings: [...price.warnings, ...waits, ...tokenWarnings(sides)],
      concerns: [...price.concerns, ...waits],
      exchange: { slippageBps, priceImpactPercent: price.lossPercent ?? 0 },
    };
  },
  // A new position has another NFT at each try.
  report: ({ status }) => (status === "confirmed" ? {} : { positionNft: undefined }),
});
