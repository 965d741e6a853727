import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { obstacleToClosing } from "./admin/close-accounts.ts";
import type { TokenAccount } from "./token-accounts.ts";
import { formatTokens, getTokens } from "./tokens.ts";

export interface Holding {
  token: string;
  amount: string;
  /** From the built-in list only. */
  symbol?: string;
  /** Set when the mint, and so its decimals, could not be found. */
  inBaseUnits?: true;
  /** The part that sits in frozen accounts, if any does. */
  frozen?: string;
  /** What someone who reads only the amount would miss. */
  notes: string[];
}

export function solHolding(lamports: bigint): Holding {
  return { token: SOL, amount: formatSol(lamports), symbol: SOL, notes: [] };
}

/** One holding for each mint, however many accounts it is spread over. */
export async function getTokenHoldings(chain: Chain, accounts: readonly TokenAccount[]): Promise<Holding[]> {
  const byMint = new Map<string, TokenAccount[]>();
  for (const account of accounts) {
    if (account.amount > 0n) byMint.set(account.mint, [...(byMint.get(account.mint) ?? []), account]);
  }
  const tokens = await getTokens(chain, [...byMint.keys()]);
  return [...byMint].map(([mint, held]) => {
    const [token, units] = [tokens.get(mint), sum(held.map(({ amount }) => amount))];
    if (!token)
      return {
        token: mint,
        amount: String(units),
        inBaseUnits: true,
        notes: ["in base units: the mint was not found"],
      };
    const frozen = sum(held.filter(({ state }) => state.isFrozen).map(({ amount }) => amount));
    const isDelegated = held.some(({ state }) => state.delegatedAmount > 0n);
    return {
      token: mint,
      amount: formatTokens(units, token),
      symbol: token.symbol,
      frozen: frozen > 0n ? formatTokens(frozen, token) : undefined,
      notes: isDelegated ? ["a delegate may spend it"] : [],
    };
  });
}

/** Empty accounts that their owner may close, to get their rent back. */
export function closableAccounts(accounts: readonly TokenAccount[]): TokenAccount[] {
  return accounts.filter((account) => account.amount === 0n && !obstacleToClosing(account));
}
