import type { TransactionInstruction } from "@solana/web3.js";
import type { z } from "zod";
import { type Account, getAccount, getAccountsAndClock } from "../../chain/accounts.ts";
import { PurserError } from "../../core/errors.ts";
import { fitsInTransaction } from "../../spend/compile.ts";
import type { Plan, Step } from "../../spend/plan.ts";
import { authorityOf, update } from "../../tools/stake-pool/instructions.ts";
import { findKnownPool } from "../../tools/stake-pool/known-pools.ts";
import { asStakePool, STAKE_POOL_PROGRAMS, type StakePool, validatorsIn } from "../../tools/stake-pool/layouts.ts";
import { resolvePool } from "../../tools/stake-pool/pools.ts";
import { getToken, type Token } from "../../tools/token/tokens.ts";
import type { Context, PlanContext } from "../context.ts";
import * as fields from "../fields.ts";
import { accountsAfter, assertDeployed } from "../receipt-trade.ts";

/** A pool's rate moves only with its rewards, and one epoch's are less than this. */
export const POOL_SLIPPAGE_BPS = 10;
/** More than this would not fit in one transaction with a deposit or a withdrawal. */
const MOST_VALIDATORS_TO_UPDATE = 6;
const STEEP_COST_PERCENT = 1;

export const poolField = (): z.ZodType<string> =>
  fields.token("JitoSOL, JupSOL, bSOL…, or an SPL stake pool's address or mint");

/** A pool is the same by its symbol, its address and its mint. */
export async function poolIdentity(input: { pool: string }, { chain }: Context): Promise<Record<string, unknown>> {
  return { ...input, pool: await resolvePool(chain, input.pool) };
}

/** A pool as it stands once `updates` have run. They are empty for one that is up to date. */
export interface CurrentPool {
  pool: StakePool;
  token: Token;
  updates: TransactionInstruction[];
  /** The reserve, where the updates change it. */
  reserve?: Account | null;
}

function refuseStale({ address }: StakePool): never {
  throw new PurserError(
    "UNSUPPORTED",
    `Pool ${address} has not been updated for this epoch, and has too many validators to update in this transaction.`,
    "Its operator usually does that early in the epoch. Try again later, or use swap. On a fork, purser sandbox reset copies the pool afresh.",
  );
}

async function withUpdates(pool: StakePool, epoch: bigint, context: PlanContext): Promise<Omit<CurrentPool, "token">> {
  if (pool.updatedEpoch >= epoch) return { pool, updates: [] };
  const validators = validatorsIn(await getAccount(context.chain, pool.validatorList));
  const stale = validators.filter(({ updatedEpoch }) => updatedEpoch < epoch);
  if (stale.length > MOST_VALIDATORS_TO_UPDATE) refuseStale(pool);
  const updates = update(pool, stale);
  const after = await accountsAfter(updates, context);
  return { pool: asStakePool(after.get(pool.address)) ?? pool, updates, reserve: after.get(pool.reserve) };
}

export async function getCurrentPool(name: string, context: PlanContext): Promise<CurrentPool> {
  const { chain } = context;
  const address = await resolvePool(chain, name);
  const { accounts, clock } = await getAccountsAndClock(chain, [address]);
  const [stored, known] = [asStakePool(accounts[0]), findKnownPool(address)];
  if (!stored) {
    await assertDeployed(chain, STAKE_POOL_PROGRAMS[0]);
    const remedy = known
      ? `${known.symbol} is on mainnet.`
      : "Give the pool's address or its mint, and check the network.";
    throw new PurserError("NOT_FOUND", `${address} is not an SPL stake pool on this network.`, remedy);
  }
  const token = await getToken(chain, stored.mint);
  if (String(token.mint.mintAuthority) !== authorityOf(stored) || (known && known.mint !== stored.mint)) {
    const problem = `Pool ${address} does not issue ${known ? `${known.symbol} (${known.mint})` : stored.mint} on this network.`;
    throw new PurserError("UNEXPECTED_EFFECTS", problem, "Do not work around this; check the network and the node.");
  }
  const current = await withUpdates(stored, clock.epoch, context);
  return { ...current, token: { ...token, symbol: known?.symbol ?? token.symbol } };
}

export function assertFits({ pool, updates }: CurrentPool, step: Step, wallet: string): void {
  if (updates.length > 0 && !fitsInTransaction(step, wallet)) refuseStale(pool);
}

/** The share of `fair` that fees and rounding take, rounded up. The policy holds it to `maxPriceImpactPercent`. */
export const costPercent = (fair: bigint, left: bigint): number =>
  left >= fair ? 0 : Number(((fair - left) * 10_000n + fair - 1n) / fair) / 100;

export function termsOfPool(
  { pool, updates }: CurrentPool,
  percent: number,
  costOf: string,
): Required<Pick<Plan, "exchange" | "warnings">> {
  const warnings = [
    !findKnownPool(pool.address) && `This pool is not a built-in one. Its manager, ${pool.manager}, sets its fees.`,
    percent > STEEP_COST_PERCENT && `The pool keeps ${percent}% ${costOf}.`,
    updates.length > 0 && "The pool had not been updated for this epoch, so this transaction updates it first.",
  ];
  return {
    exchange: { slippageBps: POOL_SLIPPAGE_BPS, priceImpactPercent: percent },
    warnings: warnings.flatMap((warning) => warning || []),
  };
}
