import { getAccount, getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { getTokenAccounts, type TokenAccount } from "../token/token-accounts.ts";
import { poolAddress, positionAddress } from "./addresses.ts";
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

const mayBeNft = ({ amount, program }: TokenAccount): boolean => amount === 1n && program === TOKEN_2022_PROGRAM;

/** Those with the most free liquidity come first, so that planted ones cannot crowd them out. */
export async function getHeldPositions(chain: Chain, owner: string): Promise<HeldPosition[]> {
  const nfts = (await getTokenAccounts(chain, owner, { program: TOKEN_2022_PROGRAM })).filter(mayBeNft);
  const accounts = await getAccounts(
    chain,
    nfts.map(({ mint }) => positionAddress(mint)),
  );
  return nfts
    .flatMap(({ address, state }, index) => {
      const position = asPosition(accounts[index]);
      const isShared = [state.delegate, state.closeAuthority].some((other) => other && !other.equals(state.owner));
      return position ? { ...position, nftAccount: address, isShared } : [];
    })
    .sort((one, other) => Number(other.unlocked - one.unlocked));
}
