import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Amount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { findToken, SOL } from "../../core/known-tokens.ts";
import { poolAddress } from "../../tools/meteora/addresses.ts";
import { type Amounts, openingCurve } from "../../tools/meteora/curve.ts";
import { createPool as instruction, lockForEver } from "../../tools/meteora/instructions.ts";
import { findPool } from "../../tools/meteora/pools.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { type Funding, readFunding } from "../../tools/trade/funding.ts";
import { type Side, show } from "../../tools/trade/pair.ts";
import { readOwnPair } from "../../tools/trade/swap-request.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { costOf, depositStep, newPosition, POOL_BYTES, tokenWarnings } from "./deposit.ts";
import { checkPrice, type Sides } from "./price.ts";

/** "All" of SOL also leaves the pool's rent. */
async function fundingOf(chain: Chain, wallet: string, side: Side, amount: Amount): Promise<Funding> {
  const funding = await readFunding(chain, wallet, side, amount);
  if (side.id !== SOL || !amount.isAll) return funding;
  const left = funding.amount - (await chain.rent(POOL_BYTES));
  if (left > 0n) return { ...funding, amount: left };
  throw new PurserError("INSUFFICIENT_FUNDS", "The wallet's SOL does not cover a pool's rent.", "Add SOL.");
}

export const createPool = defineWrite({
  name: "create_pool",
  title: "Open a pool",
  description:
    "Opens a Meteora DAMM v2 pool, so that anyone can trade a token. The two amounts set the opening price. If the pair has a pool, use add_liquidity.",
  toolset: "liquidity",
  input: {
    tokenA: fields.token("Token to be priced: mint, or SOL, USDC…"),
    amountA: fields.amount('Whole tokens, or "all"'),
    tokenB: fields.token("Token to price it in"),
    amountB: fields.amount('Whole tokens, or "all"'),
    feeBps: z.int().min(1).max(9900).default(25).describe("Fee on each trade; 100 is 1%"),
    lock: z.boolean().optional().describe("Lock the liquidity for ever; only its fees can then be taken out"),
  },
  output: {
    pool: z.string(),
    positionNft: z.string(),
    amountA: z.string(),
    amountB: z.string(),
    price: z.string(),
    locked: z.boolean(),
  },
  examples: [
    {
      request: "Open a pool with 1000 of my token and 2 SOL.",
      input: { tokenA: EXAMPLE.mint, amountA: "1000", tokenB: "SOL", amountB: "2" },
    },
  ],
  async identity({ tokenA, tokenB, ...terms }, { chain }) {
    const { network } = await chain.cluster();
    return { ...terms, tokenA: findToken(network, tokenA) ?? tokenA, tokenB: findToken(network, tokenB) ?? tokenB };
  },
  async plan({ tokenA, amountA, tokenB, amountB, feeBps, lock = false }, context) {
    const { chain } = context;
    const [wallet, { from: a, to: b }] = await Promise.all([
      context.wallet(),
      readOwnPair(chain, { from: tokenA, to: tokenB }, "tokenA and tokenB"),
    ]);
    const [sides, pool]: [Sides, string] = [[a, b], poolAddress(a.token.address, b.token.address)];
    if (await findPool(chain, a.token.address, b.token.address))
      throw new PurserError("INVALID_INPUT", `These tokens already have pool ${pool}.`, "Use add_liquidity.");
    const fundings = await Promise.all([fundingOf(chain, wallet, a, amountA), fundingOf(chain, wallet, b, amountB)]);
    const [{ amount: unitsA }, { amount: unitsB }] = fundings;
    const arriving: Amounts = [unitsA - transferFee(a.token, unitsA), unitsB - transferFee(b.token, unitsB)];
    const curve = openingCurve(arriving);
    if (!curve) {
      const problem = "These amounts give a price or a size that a pool cannot hold.";
      throw new PurserError("INVALID_INPUT", problem, "Give amounts that are less extreme.");
    }
    const price = await checkPrice(context, curve, sides);
    const at = { wallet, pool, tokens: [a.token, b.token], ...newPosition() };
    const calls = [instruction(at, curve, feeBps), ...(lock ? [lockForEver(at, curve.liquidity)] : [])];
    const expected = costOf(curve, curve.liquidity, sides);
    const locking = lock ? ", and lock them in it for ever" : "";
    return {
      summary: `Open a Meteora pool with ${show(expected[0], a)} and ${show(expected[1], b)}${locking}. The opening price is ${price.inWords}, and the fee on trades is ${feeBps / 100}%.`,
      steps: [await depositStep(chain, { at, sides, fundings, expected, price }, calls, POOL_BYTES)],
      details: {
        pool,
        positionNft: at.nft,
        amountA: formatTokens(expected[0], a.token),
        amountB: formatTokens(expected[1], b.token),
        price: price.price,
        locked: lock,
      },
      warnings: [...price.warnings, ...tokenWarnings(sides)],
      concerns: [...price.concerns, ...(lock ? ["Locked liquidity can never be taken out, by anyone."] : [])],
    };
  },
  // Each try has a new NFT.
  report: ({ status }) => (status === "confirmed" ? {} : { positionNft: undefined }),
});
