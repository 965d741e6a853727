import type { Account } from "../../chain/accounts.ts";
import { type Asset, type DecodedAccount, heldPowers } from "../../chain/decoded-account.ts";
import { SOL } from "../../core/known-tokens.ts";
import { mintAuthorities } from "./authorities.ts";
import { asMint, associatedAddress, asTokenAccount, type TokenAccount } from "./token-accounts.ts";

function inTokenAccount({ address, owner, mint, program, amount, lamports, state }: TokenAccount): Asset[] {
  const closer = state.closeAuthority ? [state.closeAuthority.toBase58()] : [];
  const delegates = state.delegate && state.delegatedAmount > 0n ? [state.delegate.toBase58()] : [];
  // Anyone can open an account in another's name and keep the power to close it, but not at an associated address.
  const isAssociated = closer.length > 0 && address === associatedAddress(owner, mint, program);
  const closing = isAssociated ? { owner, delegates: closer } : { owner, sharedWith: closer, delegates: [] };
  // The closer takes wrapped SOL outright, and can reopen any other account as their own before a payment lands.
  const spending = { ...closing, delegates: [...delegates, ...closing.delegates] };
  if (state.isNative) {
    return [
      { token: mint, units: amount, ...spending },
      { token: SOL, units: lamports - amount, ...spending },
    ];
  }
  return [
    { token: mint, units: amount, ...(isAssociated ? { owner, delegates } : spending) },
    { token: SOL, units: lamports, ...closing, lock: "until it can be closed" },
  ];
}

export function decodeAccount(account: Account): DecodedAccount | undefined {
  const held = asTokenAccount(account);
  if (held) {
    const { delegate, delegatedAmount, closeAuthority } = held.state;
    return {
      authorities: heldPowers({ owner: held.owner, delegate, "close authority": closeAuthority }),
      assets: inTokenAccount(held),
      allowance: delegate ? { delegate: delegate.toBase58(), units: delegatedAmount } : undefined,
    };
  }
  const mint = asMint(account);
  if (!mint) return undefined;
  const [authorities, { address: owner, lamports: units }] = [mintAuthorities(mint), account];
  const sharedWith = Object.values(authorities);
  return { authorities, assets: [{ token: SOL, units, owner, sharedWith, lock: "in a mint" }] };
}
