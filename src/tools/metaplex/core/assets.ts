import { base58 } from "@scure/base";
import type { Base58EncodedBytes } from "@solana/kit";
import { type Account, decodeAccount, getAccount, getAccounts, rpcAddress } from "../../../chain/accounts.ts";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { cleanText } from "../../../core/untrusted.ts";
import { readEmbedded } from "../document.ts";
import { MOST_CHARACTERS, type Nft } from "../nft.ts";
import { controlOf, isMutable, updateAuthorityOf } from "./control.ts";
import { asCoreAsset, asCoreItem, attributesOf, CORE_PROGRAM, type CoreAsset, type CoreItem, KEYS } from "./layouts.ts";

/** Gives each member its collection, whose plugins bind it. */
export async function withCollections<Item extends CoreItem>(chain: Chain, items: Item[]): Promise<Item[]> {
  const governorOf = (item: CoreItem): string | undefined => (item.kind === "asset" ? item.collection : undefined);
  const addresses = [...new Set(items.flatMap((item) => governorOf(item) ?? []))];
  const found = await getAccounts(chain, addresses);
  const byAddress = new Map<string | undefined, Account | null | undefined>(
    addresses.map((one, at) => [one, found[at]]),
  );
  return items.map((item) => ({ ...item, account: { ...item.account, governor: byAddress.get(governorOf(item)) } }));
}

export async function readCoreItem(chain: Chain, account: Account | null): Promise<CoreItem | undefined> {
  const item = asCoreItem(account);
  return item && (await withCollections(chain, [item]))[0];
}

export const getCoreItem = async (chain: Chain, address: string): Promise<CoreItem | undefined> =>
  readCoreItem(chain, await getAccount(chain, address));

/** Some nodes refuse the search. */
export async function getCoreAssets(chain: Chain, owner: string): Promise<CoreAsset[]> {
  const bytes = base58.encode(Uint8Array.of(KEYS.asset, ...base58.decode(owner))) as Base58EncodedBytes;
  const filters = [{ memcmp: { offset: 0n, bytes, encoding: "base58" } } as const];
  const found = await chain.rpc.getProgramAccounts(rpcAddress(CORE_PROGRAM), { encoding: "base64", filters }).send();
  return withCollections(
    chain,
    found.flatMap(({ pubkey, account }) => asCoreAsset(decodeAccount(pubkey, account)) ?? []),
  );
}

/** A clause on who else has a say in it, if anyone has. */
export function wordOthers(asset: CoreAsset, only?: "sharedWith"): string | undefined {
  const { sharedWith, delegates } = controlOf(asset);
  const others = [...new Set([...sharedWith, ...(only ? [] : delegates)])];
  const named =
    others.length > 3 ? `${others.slice(0, 3).join(", ")} and ${others.length - 3} more` : others.join(", ");
  return named ? `its plugins let ${named} take, burn or freeze it` : undefined;
}

export function coreNftOf(item: CoreItem): Nft {
  return {
    address: item.address,
    name: cleanText(item.name, MOST_CHARACTERS.name),
    symbol: "",
    uri: cleanText(item.uri, MOST_CHARACTERS.uri),
    standard: "core",
    // The program admits no member without the collection authority's signature.
    collection: (item.kind === "asset" && item.collection) || null,
    updateAuthority: updateAuthorityOf(item) ?? null,
    mutable: isMutable(item),
    ...readEmbedded(item.uri),
    attributes: attributesOf(item).map(({ trait, value }) => ({
      trait: cleanText(trait, MOST_CHARACTERS.attribute),
      value: cleanText(value, MOST_CHARACTERS.attribute),
    })),
  };
}
