import { rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { holdsProgrammableNft, PROGRAMMABLE_NOTE } from "../metaplex/programmable.ts";
import { getTokenAccounts } from "./token-accounts.ts";
import { formatTokens, withToken } from "./tokens.ts";

export interface Balance {
  amount: string;
  /** The part that sits in frozen accounts, if any does. */
  frozen?: string;
  note?: string;
  /** False when the chain holds nothing for this owner and token. */
  found: boolean;
}

export async function getBalance(chain: Chain, owner: string, tokenId: string): Promise<Balance> {
  if (tokenId === SOL) {
    const { value } = await chain.rpc.getBalance(rpcAddress(owner)).send();
    return { amount: formatSol(value), found: value > 0n };
  }
  const [token, accounts] = await withToken(chain, tokenId, getTokenAccounts(chain, owner, { mint: tokenId }));
  const frozen = sum(accounts.filter(({ state }) => state.isFrozen).map(({ amount }) => amount));
  const isProgrammable = await holdsProgrammableNft(chain, accounts);
  return {
    amount: formatTokens(sum(accounts.map(({ amount }) => amount)), token),
    frozen: frozen > 0n && !isProgrammable ? formatTokens(frozen, token) : undefined,
    note: isProgrammable ? PROGRAMMABLE_NOTE : undefined,
    found: accounts.length > 0,
  };
}
