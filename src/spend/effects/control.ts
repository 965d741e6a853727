import type { Asset } from "../../chain/decoded-account.ts";

/** Everyone with a say in an asset, the owner first. */
export const partiesTo = ({ owner, sharedWith = [], delegates = [] }: Asset): string[] => [
  ...new Set([owner, ...sharedWith, ...delegates]),
];

export const isUnshared = (asset: Asset, wallet: string): boolean =>
  partiesTo(asset).every((party) => party === wallet);

/** The one rule of the accounting: a gain is the wallet's only where the wallet alone can take it out again. */
export const isWalletsAlone = (asset: Asset, wallet: string): boolean => !asset.lock && isUnshared(asset, wallet);

export const haveSameControl = (a: Asset, b: Asset): boolean =>
  a.lock === b.lock && partiesTo(a).join() === partiesTo(b).join();

/** Who is paid by a gain that is not the wallet's. Another owner's own delegates are that owner's business. */
export function payeesOf(asset: Asset, wallet: string): string[] {
  const parties = asset.owner === wallet ? partiesTo(asset) : partiesTo({ ...asset, delegates: [] });
  return parties.filter((party) => party !== wallet);
}
