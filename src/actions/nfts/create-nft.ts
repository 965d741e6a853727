import { getTokenGroupState } from "@solana/spl-token";
import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { assertMayUpdate, createCoreItem, orCoreItem } from "../../tools/metaplex/core/handling.ts";
import { asCoreCollection } from "../../tools/metaplex/core/layouts.ts";
import { CREATION_FEE } from "../../tools/metaplex/rent.ts";
import { assertCanPayRent } from "../../tools/system/sol-transfer.ts";
import { assertHolds, readMintAccount } from "../../tools/token/admin/administer.ts";
import { createMint } from "../../tools/token/create-mint.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { documentFields, linkDocument, reportCreation } from "../tokens/metadata-document.ts";
import * as metadata from "../tokens/metadata-fields.ts";

const ONE_OF_A_KIND = { decimals: 0, supply: 1n, mintable: false, freezable: false };

/** What still fits in a transaction beside the longest name and a collection. */
const MOST_CORE_URI_BYTES = 600;

async function assertCanJoinCore(chain: Chain, wallet: string, address: string): Promise<void> {
  const collection = asCoreCollection(await getAccount(chain, address));
  const remedy = "Make one with create_nft, standard: core and isCollection: true.";
  if (!collection) throw new PurserError("INVALID_INPUT", `${address} is not a Core collection.`, remedy);
  assertMayUpdate(wallet, collection);
}

async function assertCanJoin(chain: Chain, wallet: string, collection: string): Promise<void> {
  const { token, account } = await orCoreItem(chain, collection, readMintAccount(chain, collection), () => {
    throw new PurserError("INVALID_INPUT", `${collection} is Metaplex Core's.`, "Give standard: core.");
  });
  const group = getTokenGroupState(token.mint);
  const remedy = "Make a collection with create_nft and isCollection: true.";
  if (!group) throw new PurserError("INVALID_INPUT", `${collection} is not a Token-2022 collection.`, remedy);
  assertHolds(wallet, "collection authority", account);
  if (group.size === group.maxSize)
    throw new PurserError("TOKEN_RESTRICTED", `Collection ${collection} is full at ${group.size} members.`, remedy);
}

export const createNft = defineWrite({
  name: "create_nft",
  title: "Create an NFT",
  description:
    "Creates an NFT, or a collection for others to join, in this wallet. It uploads nothing: uri and image must be hosted elsewhere. To give it away, use transfer; for a fungible token, create_token.",
  toolset: "nfts",
  input: {
    name: metadata.name,
    symbol: metadata.symbol.optional(),
    uri: metadata.uri.optional(),
    description: metadata.description.optional(),
    image: metadata.image.optional(),
    standard: z.enum(["token-2022", "core"]).optional().describe("core is Metaplex Core. Default: token-2022"),
    collection: fields.plainAddress("A collection of this wallet's, to join").optional(),
    isCollection: z.boolean().optional().describe("Make it a collection that other NFTs can join"),
  },
  output: {
    mint: z.string(),
    collection: z.string().optional(),
    rent: z.string(),
    ...documentFields,
    note: z.string().optional(),
  },
  examples: [
    { request: "Start an NFT collection called Lighthouses.", input: { name: "Lighthouses", isCollection: true } },
    {
      request: "Mint the first NFT of that collection.",
      input: { name: "Lighthouse 1", uri: "https://example.org/1.json", collection: EXAMPLE.nft },
    },
  ],
  identity: async ({ standard, ...rest }) => ({ ...rest, standard: metadata.unlessDefault(standard) }),
  async plan({ standard, ...input }, context) {
    const { name, symbol = "", collection, isCollection } = input;
    const isCore = standard === "core";
    if (isCore && isCollection && collection)
      throw new PurserError("INVALID_INPUT", "A Core collection cannot join another.", "Leave collection out.");
    const mostBytes = isCore ? MOST_CORE_URI_BYTES : metadata.MOST_URI_BYTES;
    const { uri, words, deliver } = linkDocument(input, mostBytes, context);
    const { chain, operationId } = context;
    const wallet = await context.wallet();
    const order = { wallet, seed: operationId, name, uri, collection, isCollection };
    const [{ address, rent, ...calls }, own, rentMinimum] = await Promise.all([
      isCore ? createCoreItem(chain, order) : createMint(chain, { ...order, ...ONE_OF_A_KIND, symbol }),
      getAccount(chain, wallet),
      chain.rent(0),
      collection && (isCore ? assertCanJoinCore : assertCanJoin)(chain, wallet, collection),
    ]);
    assertCanPayRent(own?.lamports ?? 0n, rent, rentMinimum);
    const parts = [
      `Create the ${isCore ? "Core " : ""}NFT${isCollection ? " collection" : ""} ${quoteStranger(name)}`,
      symbol && `(${quoteStranger(symbol)})`,
      words && `with ${words}`,
      collection && `in collection ${collection}`,
    ];
    const fee = isCore && !isCollection ? ` Metaplex charges up to ${formatSol(CREATION_FEE.core)} SOL.` : "";
    const governs = isCore && collection ? [collection] : undefined;
    const { details, warnings } = deliver();
    if (!uri && warnings.length === 0)
      warnings.push("Without a uri, wallets show no picture. update_token_metadata can add one.");
    if (isCore && symbol) warnings.push("Core keeps no symbol on the chain: wallets take it from the JSON metadata.");
    return {
      summary: `${parts.filter(Boolean).join(" ")}.${fee}`,
      steps: [{ ...calls, intent: { spends: { [SOL]: rent }, governs } }],
      details: { mint: address, collection, rent: formatSol(rent), ...details },
      warnings,
    };
  },
  report(outcome, { rent }, { standard, isCollection }) {
    // Each try at a Core collection has a new address.
    const isUnsettled = standard === "core" && isCollection && !["confirmed", "pending"].includes(outcome.status);
    return { ...reportCreation(outcome, rent, standard), ...(isUnsettled && { mint: undefined }) };
  },
});
