import { getAccountsAndClock } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { min } from "../../core/amounts.ts";
import { asTokenAccount } from "../token/token-accounts.ts";
import { getTokens, type Token } from "../token/tokens.ts";
import { asReserve, asRewards, type Market } from "./layouts.ts";
import { vaultAddress } from "./markets.ts";
import { interestBps, rewardsBps, worthOf } from "./quotes.ts";

export interface Rates {
  market: Market;
  token: Token;
  receipt: Token;
  interestBps: bigint;
  rewardsBps: bigint;
  /** What all the receipts are worth. */
  total: bigint;
  /** What is in the vault: the rest is with borrowers. */
  inVault: bigint;
}

export const availableOf = ({ total, inVault }: Rates): bigint => min(total, inVault);

/** Two round trips, however many markets there are. */
export async function getRates(chain: Chain, markets: readonly Market[]): Promise<Rates[]> {
  const tokens = await getTokens(
    chain,
    markets.flatMap(({ mint, receiptMint }) => [mint, receiptMint]),
  );
  const whole = markets.flatMap((market) => {
    const [token, receipt] = [tokens.get(market.mint), tokens.get(market.receiptMint)];
    return token && receipt ? { market, token, receipt } : [];
  });
  const { accounts, clock } = await getAccountsAndClock(
    chain,
    whole.flatMap(({ market, token }) => [
      market.reserve,
      market.rewardsModel,
      vaultAddress(market.mint, token.program),
    ]),
  );
  return whole.flatMap((one, index) => {
    const [reserveAccount, rewardsAccount, vault = null] = accounts.slice(3 * index);
    const [reserve, rewards] = [asReserve(reserveAccount), asRewards(rewardsAccount)];
    if (!reserve) return [];
    const total = worthOf(one.market, one.receipt.mint.supply);
    return {
      ...one,
      interestBps: interestBps(reserve),
      rewardsBps: rewards ? rewardsBps(rewards, total, clock.unixSeconds) : 0n,
      total,
      inVault: asTokenAccount(vault)?.amount ?? 0n,
    };
  });
}
