import type { Account } from "../../../chain/accounts.ts";
import { type Asset, type Authorities, type DecodedAccount, heldPowers } from "../../../chain/decoded-account.ts";
import { min } from "../../../core/amounts.ts";
import { SOL } from "../../../core/known-tokens.ts";
import { SYSTEM_PROGRAM as NOBODY } from "../../../core/programs.ts";
import { CREATION_FEE, isStub, rentRateOf, surplusOf } from "../rent.ts";
import {
  asCoreCollection,
  asCoreItem,
  type CoreAsset,
  type CoreCollection,
  type CoreItem,
  moreUpdateDelegates,
  type Plugin,
} from "./layouts.ts";

type Names = readonly Plugin["name"][];

/** The owner adds these, and a transfer takes them back. */
const OWNERS_PLUGINS: Names = ["freeze delegate", "burn delegate", "transfer delegate"];
/** The creator adds these, and they bind every later owner. */
const CREATORS_PLUGINS: Names = [
  "permanent freeze delegate",
  "permanent transfer delegate",
  "permanent burn delegate",
  "transfer check",
  "unknown plugin",
];

export function collectionOf(item: CoreItem): CoreCollection | undefined {
  return asCoreCollection(item.account.governor);
}

/** A collection that has not been read stands for whoever controls it. */
export function updateAuthorityOf(item: CoreItem): string | undefined {
  const address = item.updateAuthority ?? collectionOf(item)?.updateAuthority ?? (item as CoreAsset).collection;
  return address === NOBODY ? undefined : address;
}

/** Undefined where nobody holds it, or the owner does. */
function holderOf({ authority }: Plugin, item: CoreItem): string | undefined {
  if (authority.__kind === "Address") return authority.address;
  return authority.__kind === "UpdateAuthority" ? updateAuthorityOf(item) : undefined;
}

function updateDelegatesOf(item: CoreItem): string[] {
  const plugin = item.plugins.find(({ name }) => name === "update delegate");
  return plugin ? [holderOf(plugin, item) ?? [], moreUpdateDelegates(item)].flat() : [];
}

const withCollection = (asset: CoreAsset): CoreItem[] => [asset, collectionOf(asset) ?? []].flat();
const pluginsOver = (asset: CoreAsset): Plugin[] => withCollection(asset).flatMap(({ plugins }) => plugins);

/** An asset's own plugin takes the place of its collection's. */
export function isFrozen(asset: CoreAsset): boolean {
  const freezes: Names = ["freeze delegate", "permanent freeze delegate"];
  return freezes.some((name) => pluginsOver(asset).find((plugin) => plugin.name === name)?.data[0] === 1);
}

export const isMutable = (item: CoreItem): boolean =>
  !!updateAuthorityOf(item) &&
  ![item, collectionOf(item)].some((one) => one?.plugins.some(({ name }) => name === "immutable metadata"));

/** Who besides its owner can take, burn or freeze it, and what stops the owner now. */
export function controlOf(
  asset: CoreAsset,
): Required<Pick<Asset, "owner" | "sharedWith" | "delegates">> & Pick<Asset, "lock"> {
  const { owner, collection } = asset;
  const live = pluginsOver(asset).filter(({ authority }) => authority.__kind !== "None");
  const holders = (names: Names): (string | undefined)[] =>
    live.filter(({ name }) => names.includes(name)).map((plugin) => holderOf(plugin, asset));
  const others = (parties: (string | undefined)[]): string[] =>
    [...new Set(parties)].flatMap((party) => (party && party !== owner ? party : []));
  const imposed = holders(CREATORS_PLUGINS);
  // Whoever may update it can name another holder for a creator's plugin.
  const managers =
    imposed.length > 0 ? [updateAuthorityOf(asset), ...withCollection(asset).flatMap(updateDelegatesOf)] : [];
  const isChecked = pluginsOver(asset).some(({ name }) => name === "transfer check" || name === "unknown plugin");
  return {
    owner,
    sharedWith: others([...imposed, ...managers, collectionOf(asset) ? undefined : collection]),
    delegates: others(holders(OWNERS_PLUGINS)),
    lock: isFrozen(asset) ? "frozen" : isChecked ? "subject to a plugin's check" : undefined,
  };
}

export function authoritiesOf(item: CoreItem): Authorities {
  const plugins = item.plugins.map((plugin, index) => {
    const isFirst = item.plugins.findIndex(({ name }) => name === plugin.name) === index;
    const power = plugin.name.endsWith("delegate") ? plugin.name : `${plugin.name} authority`;
    // Any other plugin of the update authority's is no power apart from it.
    const isApart =
      plugin.authority.__kind === "Address" || [...OWNERS_PLUGINS, ...CREATORS_PLUGINS].includes(plugin.name);
    return [isFirst ? power : `${power} ${index + 1}`, isApart ? holderOf(plugin, item) : undefined];
  });
  const more = moreUpdateDelegates(item).map((delegate) => [`update delegate ${delegate}`, delegate]);
  return heldPowers({ "update authority": updateAuthorityOf(item), ...Object.fromEntries([...plugins, ...more]) });
}

/** What burning it returns: the rent of all but the stub's one byte. It goes with the asset when that is sent. */
export const refundOf = (account: Account): bigint =>
  min(account.lamports, rentRateOf(account) * BigInt(account.data.length - 1));

/** The fee and the stub's rent are a cost that pays nobody. Any more than that is lost to Metaplex too, so it is a payment. */
export function decodeAccount(account: Account): DecodedAccount | undefined {
  const { address } = account;
  const surplus = { token: SOL, units: surplusOf(account, CREATION_FEE.core), owner: address, claim: "surplus" };
  if (isStub(account))
    return { authorities: {}, assets: [{ token: SOL, units: 0n, owner: address }, surplus], isClosed: true };
  const item = asCoreItem(account);
  if (!item) return undefined;
  const [authorities, rent] = [
    authoritiesOf(item),
    { token: SOL, units: refundOf(account), lock: "until it is burnt" },
  ];
  if (item.kind === "collection")
    return {
      authorities,
      assets: [{ ...rent, owner: item.updateAuthority, delegates: updateDelegatesOf(item) }, surplus],
    };
  const control = controlOf(item);
  return {
    authorities,
    assets: [{ token: address, units: 1n, ...control }, { ...control, ...rent }, surplus],
    holder: item.owner,
    lockup: control.lock,
    governor: item.collection,
  };
}
