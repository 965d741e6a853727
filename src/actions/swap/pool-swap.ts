import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, findToken, SOL, spending, tradedMint } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import type { Step } from "../../spend/plan.ts";
import type { PlannedSwap } from "../../tools/jupiter/plan-swap.ts";
import { swap } from "../../tools/meteora/instructions.ts";
import { METEORA_PROGRAM, type Pool } from "../../tools/meteora/layouts.ts";
import { findPool } from "../../tools/meteora/pools.ts";
import { quotePool } from "../../tools/meteora/quote.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { assertCanAdvance } from "../../tools/trade/funding.ts";
import { BPS, minimumOf } from "../../tools/trade/pair.ts";
import { setupAndCleanup, swapLegs } from "../../tools/trade/setup.ts";
import { assertWorthwhile, leastAcceptable, type SwapRequest } from "../../tools/trade/swap-request.ts";
import type { Context, PlanContext } from "../context.ts";

async function isFork({ chain, settings }: Context): Promise<boolean> {
  return (await chain.cluster()).network === "sandbox" && settings.sandboxFork;
}

/** The pair's pool, where Jupiter cannot know of it: off mainnet, and on the fork if mainnet has no such pool. */
export async function findDirectPool(context: Context, input: { from: string; to: string }): Promise<Pool | undefined> {
  const { network } = await context.chain.cluster();
  const [from, to] = [findToken(network, input.from), findToken(network, input.to)];
  if (network === "mainnet" || !from || !to) return undefined;
  const mints = [tradedMint(from), tradedMint(to)] as const;
  const pool = await findPool(context.chain, ...mints);
  const isCopy = pool && (await isFork(context)) && (await findPool(await context.chainOn("mainnet"), ...mints));
  return isCopy ? undefined : pool;
}

export async function assertJupiterRuns(context: Context): Promise<void> {
  const { network } = await context.chain.cluster();
  if (network === "mainnet" || (await isFork(context))) return;
  throw new PurserError(
    "UNSUPPORTED",
    `Jupiter runs only on mainnet, and this wallet is on ${network === "unknown" ? "another cluster" : network}, where these tokens have no pool.`,
    "get_swap_quote shows mainnet's price from here. To trade, open a pool with create_pool (toolset liquidity), or the owner must set SOLANA_NETWORK=mainnet, or PURSER_SANDBOX_FORK=true to rehearse on the sandbox.",
  );
}

/** The program takes exactly the amount and enforces the minimum, so the step needs none of a route's floors. */
export async function planPoolSwap(
  request: SwapRequest,
  pool: Pool,
  { chain, approvedReceives }: PlanContext,
): Promise<Omit<PlannedSwap, "step"> & { step: Step }> {
  const { wallet, from, to, funding } = request;
  const quote = quotePool(pool, request, funding.amount);
  const { setup, cleanup, rent, upFront } = await setupAndCleanup(chain, wallet, swapLegs(request, funding));
  assertCanAdvance(funding, upFront);

  const { expected } = quote;
  const rentFromOutput = asSpent(to.id) === SOL ? rent : 0n;
  const slipped = minimumOf(expected, request.slippageBps);
  const minimum = max(slipped, leastAcceptable(request, expected, approvedReceives, rentFromOutput));
  assertWorthwhile(minimum, rentFromOutput);
  const sellsA = from.token.address === pool.mintA;
  const at = { wallet, pool: pool.address, tokens: sellsA ? [from.token, to.token] : [to.token, from.token] };
  const step: Step = {
    instructions: [...setup, swap(at, sellsA, funding.amount, minimum), ...cleanup],
    upFront,
    payments: [{ token: from.id, amount: formatTokens(funding.amount, from.token) }],
    commitment: new Commitment({ program: METEORA_PROGRAM }),
    intent: {
      spends: spending([from.id, funding.amount], [SOL, rent - rentFromOutput]),
      receives: spending([to.id, minimum - rentFromOutput]),
      recipients: "market",
    },
  };
  const slippageBps = minimum > slipped ? Number(((expected - minimum) * BPS) / expected) : request.slippageBps;
  return { step, quote, minimum, slippageBps, rent };
}
