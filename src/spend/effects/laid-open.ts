import { getPermanentDelegate } from "@solana/spl-token";
import type { Account } from "../../chain/accounts.ts";
import { min } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { asMint } from "../../tools/token/token-accounts.ts";
import { isUnshared, partiesTo, payeesOf } from "./control.ts";
import type { Setting } from "./effects.ts";
import { type Movement, peersOf } from "./movements.ts";
import type { Transition } from "./simulate.ts";

// What a transaction puts within another's reach, beyond what the simulation shows moving to them.

const ACCOUNT_OVERHEAD_BYTES = 128;

export const rentOf = (account: Account | null, { rentPerByte }: Setting): bigint =>
  rentPerByte * BigInt(ACCOUNT_OVERHEAD_BYTES + (account?.data.length ?? 0));

/** A permanent delegate can take a token wherever it sits, so it gains only from tokens that the wallet mints. */
export function withPermanentDelegate(movement: Movement, walletsMints: Transition[]): Movement {
  const { asset, units } = movement;
  const mint = asMint(walletsMints.find(({ address }) => address === asset.token)?.after ?? null);
  const delegate = mint && getPermanentDelegate(mint)?.delegate;
  if (units < 0n || !delegate || delegate.toBytes().every((byte) => byte === 0)) return movement;
  return { ...movement, asset: { ...asset, sharedWith: [...(asset.sharedWith ?? []), delegate.toBase58()] } };
}

/**
 * Tokens keep an account open. Taking them out lets whoever else can close it have the SOL above its rent, and
 * putting them into another's account stops the wallet from closing it.
 */
export function releasedSol({ address, asset, units, before, after, earlier }: Movement, setting: Setting): Movement[] {
  const { wallet, protocols } = setting;
  const sol = protocols.assetsOf(after)?.find(({ token, claim }) => token === SOL && !claim);
  if (asset.token === SOL || !before || !sol?.lock || isUnshared(sol, wallet)) return [];
  const isEmptied = units < 0n && sol.owner === wallet;
  const isBlocked = units > 0n && sol.owner !== wallet && partiesTo(sol).includes(wallet);
  const released = min(before.lamports, sol.units) - (isEmptied ? rentOf(after, setting) : 0n);
  if (released <= 0n || !(isEmptied || isBlocked)) return [];
  return [-released, released].map((moved) => ({
    address,
    before,
    after,
    earlier,
    asset: sol,
    units: moved,
    isLaidOpen: true,
  }));
}

/** Whoever controls an account until the transaction lands can give themselves a power that outlasts it. */
export function formerParties(
  { address, asset, after, earlier }: Movement,
  all: Transition[],
  setting: Setting,
): string[] {
  if (asMint(after)) return [];
  const isCopy = !earlier && setting.protocols.assetsOf(after)?.length === 1;
  const former = isCopy
    ? peersOf(after, all, setting.protocols)
    : // A claim in the account's own name is nobody's power over the rest.
      (earlier ?? []).filter(({ token, claim, owner }) => token === asset.token && !(claim && owner === address));
  return [
    ...former.flatMap((held) => payeesOf(held, setting.wallet)),
    ...(setting.topUps ?? []).flatMap(({ account, owner }) => (account === address ? owner : [])),
  ];
}

/**
 * Rent that the wallet offers and the simulation did not need, with all who could get it. Whoever can close
 * the account before the transaction lands makes the wallet pay it. An account that grows may use its own SOL first.
 */
export function offeredRent({ address, before, after }: Transition, setting: Setting): [string[], bigint][] {
  const { wallet, topUps = [], protocols } = setting;
  const own = topUps.filter(({ account }) => account === address);
  if (own.length === 0 || !before) return [];
  const held = protocols.assetsOf(before);
  const grows = rentOf(after, setting) > rentOf(before, setting);
  const isPrivate = (held ?? []).every((asset) => isUnshared(asset, wallet));
  const offer = own.find(({ owner, payer }) =>
    owner === wallet ? grows || (payer === wallet && !isPrivate) : payer === wallet,
  );
  const closers = (held ?? []).flatMap((asset) => (asset.token === SOL ? payeesOf(asset, wallet) : []));
  return offer ? [[[offer.owner, ...closers], min(before.lamports, rentOf(after, setting))]] : [];
}
