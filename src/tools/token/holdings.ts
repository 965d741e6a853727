import type { HeldTokens } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { obstacleToClosing } from "./admin/close-accounts.ts";
import { getAllTokenAccounts, type TokenAccount } from "./token-accounts.ts";
import { formatTokens, getTokens, type Token } from "./tokens.ts";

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

/** Reads an owner's token accounts when they are first asked for. */
export function heldTokensOf(chain: Chain, owner: string): () => Promise<TokenAccount[]> {
  let accounts: Promise<TokenAccount[]> | undefined;
  return () => {
    accounts ??= getAllTokenAccounts(chain, owner);
    return accounts;
  };
}

/** The tokens that are held, by mint, each with its total. */
export async function getHeldTokens(chain: Chain, held: HeldTokens): Promise<Map<string, Token & { units: bigint }>> {
  const totals = new Map<string, bigint>();
  for (const { mint, amount } of await held()) if (amount > 0n) totals.set(mint, (totals.get(mint) ?? 0n) + amount);
  const tokens = await getTokens(chain, [...totals.keys()]);
  return new Map([...tokens].map(([mint, token]) => [mint, { ...token, units: totals.get(mint) ?? 0n }]));
}

/** Empty accounts that their owner may close, to get their rent back. */
export function closableAccounts(accounts: readonly TokenAccount[]): TokenAccount[] {
  return accounts.filter((account) => account.amount === 0n && !obstacleToClosing(account));
}
