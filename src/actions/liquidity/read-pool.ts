import { getAccount } from "../../chain/accounts.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent } from "../../core/known-tokens.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import type { AtPool } from "../../tools/meteora/instructions.ts";
import { asPool, asPosition, type Pool } from "../../tools/meteora/layouts.ts";
import { getHeldPositions, type HeldPosition } from "../../tools/meteora/pools.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { readOwnPair } from "../../tools/trade/swap-request.ts";
import type { Context } from "../context.ts";
import type { Sides } from "./price.ts";

export interface WalletInPool {
  pool: Pool;
  at: AtPool;
  sides: Sides;
  positions: HeldPosition[];
}

/** A pool, and the wallet's positions in it. The address of a position stands for its pool, with that position alone. */
export async function readPool({ chain, wallet: getWallet }: Context, address: string): Promise<WalletInPool> {
  const wallet = await getWallet();
  const [account, held] = await Promise.all([
    getAccount(chain, address),
    getTokenAccounts(chain, wallet, { program: TOKEN_2022_PROGRAM }).then((all) => getHeldPositions(chain, all)),
  ]);
  const position = asPosition(account);
  const pool = asPool(position ? await getAccount(chain, position.pool) : account);
  if (!pool) {
    const remedy = "Check the address and the network. get_portfolio lists the wallet's pools.";
    throw new PurserError("NOT_FOUND", `${address} is not a Meteora DAMM v2 pool.`, remedy);
  }
  const { from: a, to: b } = await readOwnPair(chain, { from: asSpent(pool.mintA), to: asSpent(pool.mintB) });
  return {
    pool,
    at: { wallet, pool: pool.address, tokens: [a.token, b.token] },
    sides: [a, b],
    positions: held.filter((one) => (position ? one.address : one.pool) === address),
  };
}
