import type { Account } from "../../chain/accounts.ts";
import { type AccountDescription, heldPowers } from "../../chain/decoded-account.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import type { HeldTokens, Position, PositionEvent, ProgramError, Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { getHeldTokens } from "../token/holdings.ts";
import { TAG } from "./instructions.ts";
import { findKnownPool } from "./known-pools.ts";
import { asStakePool, STAKE_POOL_PROGRAMS } from "./layouts.ts";
import { getPoolsOf } from "./pools.ts";
import { lamportsFor } from "./quotes.ts";

function positionEvent({ accounts, data }: Instruction): PositionEvent | undefined {
  const [address = "", , burner, depositor] = accounts;
  const pool = `${findKnownPool(address)?.symbol ?? "stake"} pool ${address}`;
  if (depositor && (data[0] === TAG.depositSol || data[0] === TAG.depositSolWithSlippage))
    return { flow: "deposit", address, actor: depositor, verb: "stake", object: `in ${pool}` };
  if (burner && (data[0] === TAG.withdrawSol || data[0] === TAG.withdrawSolWithSlippage))
    return { flow: "withdrawal", address, actor: burner, verb: "unstake", object: `from ${pool}` };
  return undefined;
}

async function describeAccount(account: Account): Promise<AccountDescription | undefined> {
  const pool = asStakePool(account);
  if (!pool) return undefined;
  const { manager, staker, mint, totalLamports } = pool;
  const summary = `An SPL stake pool of ${formatSol(totalLamports)} SOL, whose token is ${mint}. SOL that is sent to this address is not staked.`;
  return { kind: "stake-pool", summary, token: mint, authorities: heldPowers({ manager, staker }) };
}

async function positions(chain: Chain, _owner: string, held: HeldTokens): Promise<Position[]> {
  const tokens = await getHeldTokens(chain, held);
  const pools = await getPoolsOf(chain, [...tokens.values()]);
  return pools.map((pool) => ({
    kind: "liquid-stake",
    address: pool.address,
    receipt: pool.mint,
    holdings: [{ token: SOL, units: lamportsFor(pool, tokens.get(pool.mint)?.units ?? 0n) }],
    // Anyone can make a pool that keeps all that is withdrawn, and hand out its token.
    notCounted: findKnownPool(pool.mint) ? undefined : "the pool is not a built-in one, and its manager sets the fees",
  }));
}

const TOO_SMALL: ProgramError = { reason: "the amount is too small for the pool", remedy: "Give a larger amount." };
const STALE: ProgramError = { reason: "the pool has not been updated for this epoch", remedy: "Repeat the call." };

const ERRORS: Record<number, ProgramError> = {
  3: { reason: "the amount is too large for the pool's arithmetic" },
  9: { reason: "the pool's fee account is wrong" },
  16: STALE,
  17: STALE,
  28: TOO_SMALL,
  29: TOO_SMALL,
  31: { reason: "the pool takes SOL only with its operator's signature" },
  34: { reason: "the pool pays out SOL only with its operator's signature" },
  35: { reason: "the pool's reserve has too little SOL", remedy: "Unstake less, or sell the token with swap." },
  39: { reason: "the pool's rate or fee moved past the least amount", remedy: "Repeat the call for the new terms." },
  43: {
    reason: "the pool cannot be updated while rewards are being paid, at the start of an epoch",
    remedy: "Try again in a few minutes.",
  },
};

/**
 * No instruction is decoded. A manager can change the deposit fee between a simulation and the landing, so in
 * another's transaction what comes back is not sure, and the owner is asked. The actions bound it with a minimum.
 */
export const stakePool: Protocol = {
  name: "Stake Pool",
  programs: STAKE_POOL_PROGRAMS,
  describeAccount,
  positionEvent,
  errors: Object.fromEntries(STAKE_POOL_PROGRAMS.map((program) => [program, ERRORS])),
  positions,
};
