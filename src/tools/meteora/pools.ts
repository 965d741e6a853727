import { getAccount, getAccounts } from "../../chain/accounts.ts";
import type { HeldTokens } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asTokenAccount } from "../token/token-accounts.ts";
import { getTokens } from "../token/tokens.ts";
import { POOL_AUTHORITY, poolAddress, positionAddress } from "./addresses.ts";
import { asPool, asPosition, type Pool, type PoolPosition } from "./layouts.ts";

/** Whoever holds a position's NFT has the position. */
export interface HeldPosition extends PoolPosition {
  nftAccount: string;
  /** Another can act for the holder. The program may honour a delegate whatever its allowance. */
  isShared: boolean;
}

export async function findPool(chain: Chain, one: string, other: string): Promise<Pool | undefined> {
  return asPool(await getAccount(chain, poolAddress(one, other)));
}

/** Among an owner's token accounts. Those with the most free liquidity come first, so that planted ones stay last. */
export async function getHeldPositions(chain: Chain, held: Awaited<ReturnType<HeldTokens>>): Promise<HeldPosition[]> {
  const singles = held.filter(({ amount }) => amount === 1n);
  const tokens = await getTokens(
    chain,
    singles.map(({ mint }) => mint),
  );
  const nfts = singles.filter(({ mint }) => tokens.get(mint)?.mint.mintAuthority?.toBase58() === POOL_AUTHORITY);
  const accounts = await getAccounts(
    chain,
    nfts.flatMap(({ address, mint }) => [positionAddress(mint), address]),
  );
  return nfts
    .flatMap(({ address }, index) => {
      const [position, holding] = [asPosition(accounts[2 * index]), asTokenAccount(accounts[2 * index + 1] ?? null)];
      if (!position || !holding) return [];
      const { delegate, closeAuthority, owner } = holding.state;
      const isShared = [delegate, closeAuthority].some((other) => other && !other.equals(owner));
      return { ...position, nftAccount: address, isShared };
    })
    .sort((one, other) => Number(other.unlocked - one.unlocked));
}
