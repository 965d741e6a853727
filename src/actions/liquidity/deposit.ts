import { Keypair, type TransactionInstruction } from "@solana/web3.js";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asSpent, SOL, spending } from "../../core/known-tokens.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { Commitment } from "../../spend/commitment.ts";
import type { Step } from "../../spend/plan.ts";
import { nftAccountAddress, POOL_AUTHORITY, positionAddress } from "../../tools/meteora/addresses.ts";
import { type Amounts, amountsOf, type Curve } from "../../tools/meteora/curve.ts";
import type { AtPosition } from "../../tools/meteora/instructions.ts";
import { METEORA_PROGRAM } from "../../tools/meteora/layouts.ts";
import { withTransferFee } from "../../tools/meteora/quote.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { tokenRisks } from "../../tools/token/token-risks.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import type { Funding } from "../../tools/trade/funding.ts";
import type { Side } from "../../tools/trade/pair.ts";
import { setupAndCleanup } from "../../tools/trade/setup.ts";
import type { PoolPrice, Sides } from "./price.ts";

/** Room for a position and its NFT's mint, and for a pool with its vaults too, counting each account's overhead. */
export const POSITION_BYTES = 1060;
export const POOL_BYTES = 3400;

/** What leaves the wallet for so much liquidity. */
export function costOf(curve: Curve, liquidity: bigint, [a, b]: Sides): Amounts {
  const [unitsA, unitsB] = amountsOf(curve, liquidity, "in");
  return [withTransferFee(a.token, unitsA), withTransferFee(b.token, unitsB)];
}

/** A position's NFT is a new mint, which signs for itself. */
export function newPosition(): Pick<AtPosition, "nft" | "nftAccount"> & { key: Keypair } {
  const key = Keypair.generate();
  const nft = key.publicKey.toBase58();
  return { key, nft, nftAccount: nftAccountAddress(nft) };
}

export interface Deposit {
  /** With `key` where the position is new. */
  at: AtPosition & { key?: Keypair };
  sides: Sides;
  /** The most that each side may take. */
  fundings: [Funding, Funding];
  /** What each takes at the present price. */
  expected: Amounts;
  price: PoolPrice;
}

/**
 * What goes into a pool counts against the limits, at the most that it can be. At a price that no market vouches for,
 * it is also a payment to the pool, since anyone with the other token can take it out.
 */
export async function depositStep(
  chain: Chain,
  deposit: Deposit,
  calls: TransactionInstruction[],
  newBytes: number,
): Promise<Step> {
  const { at, sides, fundings, expected, price } = deposit;
  const legs = ([0, 1] as const).map((side) => {
    const [funding, slack] = [fundings[side], fundings[side].amount - expected[side]];
    return { ...sides[side], funding, slack, comesBack: slack > 0n };
  });
  const [{ setup, cleanup, rent, upFront }, nftRent, othersRent] = await Promise.all([
    setupAndCleanup(chain, at.wallet, legs),
    at.key ? tokenAccountRent(chain, { program: TOKEN_2022_PROGRAM }) : 0n,
    at.key && chain.rent(newBytes),
  ]);
  const paid = legs.map(({ id, funding }) => ({ owner: at.pool, token: asSpent(id), units: funding.amount }));
  return {
    instructions: [...setup, ...calls, ...cleanup],
    signers: at.key && [at.key],
    upFront: upFront + nftRent,
    payments: legs.map(({ id, token, funding, slack }) => ({
      token: id,
      amount: formatTokens(funding.amount - slack, token),
    })),
    intent: {
      spends: spending(...paid.map(({ token, units }): [string, bigint] => [token, units]), [SOL, rent + nftRent]),
      othersRent,
    },
    commitment: new Commitment({
      program: METEORA_PROGRAM,
      records: [POOL_AUTHORITY, at.pool, at.nft, positionAddress(at.nft)],
      buys: paid.map(({ token }) => token),
      outflows: spending(...legs.map(({ id, slack }): [string, bigint] => [id, slack])),
      ...(!price.isVouchedFor && { payments: paid, payees: [at.pool] }),
    }),
  };
}

/** The dangers of both tokens, and the powers that others hold over one that is not built in. */
export const tokenWarnings = (sides: Side[]): string[] =>
  sides.flatMap(({ token }) =>
    tokenRisks(token)
      .filter(({ level }) => level === "danger" || (level === "warning" && !token.symbol))
      .map(({ message }) => `About ${token.symbol ?? token.address}: ${message}`),
  );
