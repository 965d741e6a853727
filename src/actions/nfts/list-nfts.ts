import { z } from "zod";
import { coreNftOf, getCoreAssets } from "../../tools/metaplex/core/assets.ts";
import { type Asset, getAssetsByOwner, MOST_ASSETS } from "../../tools/metaplex/das.ts";
import { getHeldNfts } from "../../tools/metaplex/holdings.ts";
import type { Nft } from "../../tools/metaplex/nft.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { OptionalReads } from "../wallet/optional-reads.ts";
import { notShown, summaryFields } from "./shared.ts";

/** Compressed ones go last: they cost almost nothing to send, so most spam is of that kind. */
function inOrder(a: Nft, b: Nft): number {
  const rank = ({ standard, collection }: Nft): number => (standard === "compressed" ? 2 : 0) + (collection ? 0 : 1);
  return rank(a) - rank(b) || a.name.localeCompare(b.name, "en", { numeric: true }) || (a.address < b.address ? -1 : 1);
}

export const listNfts = defineRead({
  name: "list_nfts",
  title: "NFTs of a wallet",
  description:
    "The NFTs that this wallet or any address holds, with their verified collections. For one NFT's details, use get_nft; for fungible tokens, get_portfolio.",
  toolset: "nfts",
  input: {
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    collection: fields.plainAddress("Only verified members of this collection").optional(),
    limit: fields.limit(20, 200),
    offset: z.int().min(0).default(0).describe("Rows to skip"),
  },
  output: {
    owner: z.string(),
    totalNfts: z.number(),
    nfts: z.array(z.object(summaryFields)),
    nextOffset: z.number().optional(),
    includesCompressed: z.boolean(),
    note: z.string().optional(),
  },
  untrusted: ["name", "symbol"],
  examples: [{ request: "Which NFTs do I own?", input: {} }],
  async run({ collection, limit, offset, ...input }, context) {
    const { chain } = context;
    const owner = input.owner ? await resolveAddress(chain, input.owner) : await context.wallet();
    const [held, core, { found, missing }] = await Promise.all([
      getHeldNfts(chain, owner),
      new OptionalReads(context).take("Core assets", getCoreAssets(chain, owner)),
      getAssetsByOwner(chain, owner, context),
    ]);
    // An index lags, so where the accounts show an NFT only they count.
    const isUnseen = ({ isIndexOnly, standard }: Asset): boolean => isIndexOnly && !(core && standard === "core");
    const indexed = found?.assets.filter((asset) => isUnseen(asset) && !asset.burnt) ?? [];
    const all = [...held, ...(core ?? []).map(coreNftOf), ...indexed]
      .filter((nft) => !collection || nft.collection === collection)
      .sort(inOrder);
    const notes = [
      missing && notShown(missing, !core),
      found?.hasMore && `Only the first ${MOST_ASSETS} assets in the node's index were read.`,
      input.owner && held.length === 0 && !core?.length && (await chain.cluster()).unseenNote,
    ];
    return {
      owner,
      totalNfts: all.length,
      nfts: all.slice(offset, offset + limit),
      nextOffset: offset + limit < all.length ? offset + limit : undefined,
      includesCompressed: found !== undefined,
      note: notes.filter(Boolean).join(" ") || undefined,
    };
  },
});
