import { getTokenGroupState } from "@solana/spl-token";
import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { PurserError } from "../../core/errors.ts";
import { coreNftOf, readCoreItem, wordOthers } from "../../tools/metaplex/core/assets.ts";
import { isFrozen } from "../../tools/metaplex/core/control.ts";
import { CORE_PROGRAM } from "../../tools/metaplex/core/layouts.ts";
import { type Asset, getAsset, type Indexed } from "../../tools/metaplex/das.ts";
import { findHolder } from "../../tools/metaplex/holdings.ts";
import { isNftMint, type Nft, nftOf } from "../../tools/metaplex/nft.ts";
import { PROGRAMMABLE_NOTE } from "../../tools/metaplex/programmable.ts";
import { isStub } from "../../tools/metaplex/rent.ts";
import { getTokenMetadata } from "../../tools/metaplex/token-metadata.ts";
import { getTokens, type Token } from "../../tools/token/tokens.ts";
import type { Context } from "../context.ts";
import { defineRead, type Parsed } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { notShown, summaryFields } from "./shared.ts";

const MOST_ATTRIBUTES = 30;

const output = {
  ...summaryFields,
  unverifiedCollection: z.string().optional(),
  members: z.number().optional(),
  owner: z.string().nullable(),
  frozen: z.boolean().optional(),
  burnt: z.boolean(),
  updateAuthority: z.string().nullable(),
  mutable: z.boolean(),
  uri: z.string(),
  image: z.string().optional(),
  description: z.string().optional(),
  attributes: z.array(z.object({ trait: z.string(), value: z.string() })),
  note: z.string().optional(),
};

/** The accounts have the last word. The index adds what it read from the URI, if that is still the same one. */
function fromUri(nft: Nft, asset: Asset | undefined): Pick<Nft, "image" | "description" | "attributes"> {
  const linked = asset?.uri === nft.uri ? asset : undefined;
  return {
    image: nft.image ?? linked?.image,
    description: nft.description ?? linked?.description,
    attributes: nft.attributes.length > 0 ? nft.attributes : (linked?.attributes ?? []),
  };
}

async function describeCore(
  { chain }: Context,
  address: string,
  asset?: Asset,
): Promise<Parsed<typeof output> | undefined> {
  const account = await getAccount(chain, address);
  if (account?.owner === CORE_PROGRAM && isStub(account))
    return { ...(asset ?? nftOf(address, undefined)), standard: "core", owner: null, burnt: true };
  const item = await readCoreItem(chain, account);
  if (!item) return undefined;
  const nft = coreNftOf(item);
  const shown = { ...nft, ...fromUri(nft, asset), burnt: false };
  if (item.kind === "collection") return { ...shown, members: item.members, owner: null };
  const others = wordOthers(item);
  return { ...shown, owner: item.owner, frozen: isFrozen(item), note: others && `Besides its owner, ${others}.` };
}

async function describeMint(
  context: Context,
  token: Token,
  nft: Nft,
  asset: Asset | undefined,
): Promise<Parsed<typeof output>> {
  const { address, mint } = token;
  if (!isNftMint(mint))
    throw new PurserError("INVALID_INPUT", `${address} is a fungible token, not an NFT.`, "Use check_token.");
  const burnt = mint.supply === 0n;
  const likely = [asset?.owner, await context.findWallet()].flatMap((owner) => owner ?? []);
  const holder = burnt ? undefined : await findHolder(context.chain, address, [...new Set(likely)]);
  const members = getTokenGroupState(mint)?.size;
  const notes = [nft.programmable && PROGRAMMABLE_NOTE, !holder && !burnt && "The node would not say who holds it."];
  return {
    ...nft,
    members: members === undefined ? undefined : Number(members),
    owner: holder?.owner ?? null,
    frozen: nft.programmable ? undefined : holder?.state.isFrozen,
    burnt,
    ...fromUri(nft, asset),
    note: notes.filter(Boolean).join(" ") || undefined,
  };
}

async function describeIndexed(
  { chain }: Context,
  address: string,
  { found, missing }: Indexed<Asset>,
): Promise<Asset> {
  if (found?.isIndexOnly || found?.burnt) return found;
  const { network, unseenNote } = await chain.cluster();
  const problem = `There is no NFT at ${address} on ${network}.${missing ? ` ${notShown(missing)}` : ""}`;
  throw new PurserError("NOT_FOUND", problem, unseenNote ?? "Give its mint address or asset id.");
}

export const getNft = defineRead({
  name: "get_nft",
  title: "One NFT",
  description:
    "One NFT's name, holder, verified collection, attributes and metadata URI, which is shown but never fetched. For all of a wallet's, use list_nfts.",
  toolset: "nfts",
  input: { address: fields.plainAddress("Mint address, or a Core or compressed NFT's asset id") },
  output,
  untrusted: ["name", "symbol", "uri", "image", "description", "trait", "value"],
  examples: [{ request: "Who holds this NFT, and is its collection genuine?", input: { address: EXAMPLE.nft } }],
  async run({ address }, context) {
    const { chain } = context;
    const [tokens, metadata, indexed] = await Promise.all([
      getTokens(chain, [address]),
      getTokenMetadata(chain, [address]),
      getAsset(chain, address, context),
    ]);
    const token = tokens.get(address);
    const nft = token
      ? await describeMint(context, token, nftOf(address, metadata.get(address)), indexed.found)
      : ((await describeCore(context, address, indexed.found)) ?? (await describeIndexed(context, address, indexed)));
    return { ...nft, attributes: nft.attributes.slice(0, MOST_ATTRIBUTES) };
  },
});
