import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { NotOffered, RpcError } from "../../chain/rpc/exchange.ts";
import { timeLeft, type Wait, within, withWait } from "../../core/deadline.ts";
import { identifier, maybe, rows, words } from "../../core/lenient.ts";
import { cleanText } from "../../core/untrusted.ts";
import { MOST_CHARACTERS, type Nft } from "./nft.ts";

// The Digital Asset Standard API: an index that some nodes add, and the only way to see compressed NFTs.

const PAGE_SIZE = 1000;
export const MOST_ASSETS = 5000;

const list = <T>(item: z.ZodType<T>): z.ZodType<T[]> => rows(item).catch([]);
const scalar = z
  .union([z.string(), z.number(), z.bigint(), z.boolean()])
  .transform((value) => cleanText(String(value), MOST_CHARACTERS.attribute));

const assetSchema = z.object({
  id: identifier,
  interface: z.string(),
  content: maybe(
    z.object({
      json_uri: words(MOST_CHARACTERS.uri),
      links: maybe(z.object({ image: words(MOST_CHARACTERS.uri) })),
      metadata: maybe(
        z.object({
          name: words(MOST_CHARACTERS.name),
          symbol: words(MOST_CHARACTERS.symbol),
          description: words(MOST_CHARACTERS.description),
          attributes: list(z.object({ trait_type: scalar, value: scalar })),
        }),
      ),
    }),
  ),
  authorities: list(z.object({ address: identifier })),
  compression: maybe(z.object({ compressed: z.boolean() })),
  grouping: list(z.object({ group_key: z.string(), group_value: identifier, verified: maybe(z.boolean()) })),
  ownership: maybe(z.object({ owner: maybe(identifier), frozen: z.boolean().catch(false) })),
  mutable: z.boolean().catch(false),
  burnt: z.boolean().catch(false),
});

export interface Asset extends Nft {
  owner: string | null;
  frozen: boolean;
  burnt: boolean;
  /** It has no mint, so nothing but the index shows it. */
  isIndexOnly: boolean;
}

/** `missing` says why there is no answer. The index only adds to what accounts show, so it never fails a call. */
export interface Indexed<T> {
  found?: T;
  missing?: string;
}

function assetOf(asset: z.infer<typeof assetSchema>): Asset {
  const { content, ownership, mutable, burnt } = asset;
  const { name = "", symbol = "", description, attributes = [] } = content?.metadata ?? {};
  const group = asset.grouping.find(({ group_key }) => group_key === "collection");
  const isCore = asset.interface.startsWith("MplCore");
  const standard = asset.compression?.compressed ? "compressed" : isCore ? "core" : "metaplex";
  return {
    address: asset.id,
    name,
    symbol,
    uri: content?.json_uri ?? "",
    standard,
    // Unless asked for the others, the index lists verified collections only, and does not mark them.
    collection: group && group.verified !== false ? group.group_value : null,
    unverifiedCollection: group?.verified === false ? group.group_value : undefined,
    updateAuthority: asset.authorities[0]?.address ?? null,
    mutable,
    attributes: attributes.map(({ trait_type, value }) => ({ trait: trait_type, value })),
    description: description || undefined,
    image: content?.links?.image || undefined,
    owner: ownership?.owner ?? null,
    frozen: ownership?.frozen ?? false,
    burnt,
    isIndexOnly: standard !== "metaplex",
  };
}

async function consult<T>(wait: Wait, ask: () => Promise<T>): Promise<Indexed<T>> {
  try {
    return { found: await withWait(timeLeft(wait) / 2, wait.signal, (brief) => within(ask(), brief)) };
  } catch (error) {
    if (error instanceof NotOffered) return { missing: "this node has no DAS API" };
    if (error instanceof RpcError && /not found/i.test(error.message)) return {};
    return { missing: "the node's DAS API gave no usable answer" };
  }
}

export function getAsset(chain: Chain, id: string, wait: Wait): Promise<Indexed<Asset>> {
  return consult(wait, async () => assetOf(assetSchema.parse(await chain.request("getAsset", { id }))));
}

/** Up to `MOST_ASSETS`. Providers differ in what `total` counts, so this reads until a page comes back short. */
export function getAssetsByOwner(
  chain: Chain,
  ownerAddress: string,
  wait: Wait,
): Promise<Indexed<{ assets: Asset[]; hasMore: boolean }>> {
  return consult(wait, async () => {
    const assets: Asset[] = [];
    for (let page = 1; page <= MOST_ASSETS / PAGE_SIZE; page++) {
      const reply = await chain.request("getAssetsByOwner", { ownerAddress, page, limit: PAGE_SIZE });
      const { items } = z.object({ items: z.array(z.unknown()) }).parse(reply);
      assets.push(...rows(assetSchema).parse(items).map(assetOf));
      if (items.length < PAGE_SIZE) return { assets, hasMore: false };
    }
    return { assets, hasMore: true };
  });
}
