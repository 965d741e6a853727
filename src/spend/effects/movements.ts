import type { Account } from "../../chain/accounts.ts";
import type { Asset } from "../../chain/decoded-account.ts";
import type { Protocols } from "../../chain/protocols.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Transition } from "./simulate.ts";

/** A gain or a loss of one asset in one account. */
export interface Movement extends Transition {
  /** As it stands after a gain, and as it stood before a loss. */
  asset: Asset;
  units: bigint;
  /** What the account held before. Undefined if it was missing or blank, so that this transaction sets its control. */
  earlier?: Asset[];
  /** Nothing moves, but the wallet can no longer be sure of it. */
  isLaidOpen?: boolean;
}

/** An account that names no authority is its own key's. */
const plainAssets = (account: Account | null): Asset[] =>
  account ? [{ token: SOL, units: account.lamports, owner: account.address }] : [];

const keyOf = ({ token, claim = "" }: Asset): string => `${token} ${claim}`;

/**
 * An asset that changes owner is lost whole by one and gained whole by the other. So is the SOL of an account that
 * was the wallet's by its address alone (`isSeeded`), once it is anything but a plain account.
 */
export function movementsOf(transition: Transition, protocols: Protocols, isSeeded = false): Movement[] {
  const isRemade =
    isSeeded && (transition.after?.owner !== transition.before?.owner || !!transition.after?.data.length);
  const earlier = protocols.assetsOf(transition.before);
  const before = earlier ?? plainAssets(transition.before);
  const after = protocols.assetsOf(transition.after) ?? plainAssets(transition.after);
  const move = (asset: Asset | undefined, units: bigint): Movement[] =>
    asset && units !== 0n ? [{ ...transition, asset, units, earlier }] : [];

  return [...new Set([...before, ...after].map(keyOf))].flatMap((key) => {
    const [old, now] = [before, after].map((assets) => assets.find((asset) => keyOf(asset) === key));
    const [had, has] = [old?.units ?? 0n, now?.units ?? 0n];
    if (isRemade || (earlier && old?.owner !== now?.owner)) return [...move(old, -had), ...move(now, has)];
    return move(has > had ? now : old, has - had);
  });
}

/** What the other accounts of its program held. A new account may copy their authorities, as split stake does. */
export const peersOf = (account: Account | null, all: Transition[], protocols: Protocols): Asset[] =>
  all.flatMap(({ before }) => (before?.owner === account?.owner && protocols.assetsOf(before)) || []);
