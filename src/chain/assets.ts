import { SOL } from "../core/known-tokens.ts";
import { asStakeAccount, type StakeAccount } from "../tools/stake/stake-accounts.ts";
import { asMint, associatedAddress, asTokenAccount, type TokenAccount } from "../tools/token/token-accounts.ts";
import type { Account } from "./accounts.ts";
import { authoritiesOf } from "./authorities.ts";

/** Something of value in an account, and everyone who has a say in taking it out. */
export interface Asset {
  /** `SOL` or a mint. */
  token: string;
  units: bigint;
  /** Whose name it is in. */
  owner: string;
  /** Others who can take it or stop the owner, and whom the owner need not have agreed to. */
  sharedWith?: string[];
  /** Others who can take it because the owner has allowed them. */
  delegates?: string[];
  /** What may keep even the owner from taking it out. Equal for equal locks. */
  lock?: string;
}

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

/** The staker can merge the account away and reopen it as their own. */
function inStakeAccount({ lamports, staker, withdrawer, lockup }: StakeAccount): Asset {
  const asset = { token: SOL, units: lamports, owner: withdrawer, sharedWith: [staker] };
  const { unixSeconds, epoch, custodian } = lockup;
  if ((unixSeconds === 0n && epoch === 0n) || custodian === withdrawer) return asset;
  return { ...asset, sharedWith: custodian ? [custodian, staker] : [staker], lock: `${unixSeconds} ${epoch}` };
}

/**
 * What an account holds, or undefined if nothing in it says who controls it. The powers of a token's issuer, such as
 * freezing, are the same over every account of that token, and are left out.
 */
export function assetsOf(account: Account): Asset[] | undefined {
  const [held, stake, powers] = [asTokenAccount(account), asStakeAccount(account), authoritiesOf(account)];
  if (held) return inTokenAccount(held);
  if (stake) return [inStakeAccount(stake)];
  const sol = { token: SOL, units: account.lamports };
  if (asMint(account))
    return [{ ...sol, owner: account.address, sharedWith: Object.values(powers), lock: "in a mint" }];
  const authority = powers["nonce authority"];
  return authority ? [{ ...sol, owner: authority }] : undefined;
}
