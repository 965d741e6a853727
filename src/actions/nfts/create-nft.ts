import { getTokenGroupState } from "@solana/spl-token";
import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { assertCanPayRent } from "../../tools/system/sol-transfer.ts";
import { assertHolds, readMintAccount } from "../../tools/token/admin/administer.ts";
import { createMint } from "../../tools/token/create-mint.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import * as metadata from "../tokens/metadata-fields.ts";

const ONE_OF_A_KIND = { decimals: 0, supply: 1n, mintable: false, freezable: false };

async function assertCanJoin(chain: Chain, wallet: string, collection: string): Promise<void> {
  const { token, account } = await readMintAccount(chain, collection);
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
    "Creates a Token-2022 NFT, or a collection for others to join, in this wallet. It uploads nothing: uri must already be hosted. To give it away, use transfer; for a fungible token, create_token.",
  toolset: "nfts",
  input: {
    name: metadata.name,
    symbol: metadata.symbol.optional(),
    uri: metadata.uri.optional(),
    collection: fields.plainAddress("Mint of a collection of this wallet's, to join").optional(),
    isCollection: z.boolean().optional().describe("Make it a collection that other NFTs can join"),
  },
  output: { mint: z.string(), collection: z.string().optional(), rent: z.string(), note: z.string().optional() },
  examples: [
    { request: "Start an NFT collection called Lighthouses.", input: { name: "Lighthouses", isCollection: true } },
    {
      request: "Mint the first NFT of that collection.",
      input: { name: "Lighthouse 1", uri: "https://example.org/1.json", collection: EXAMPLE.nft },
    },
  ],
  async plan({ symbol = "", uri = "", ...input }, context) {
    const { name, collection, isCollection } = input;
    const { chain, operationId } = context;
    const wallet = await context.wallet();
    const [{ address, instructions, rent }, own, rentMinimum] = await Promise.all([
      createMint(chain, { ...input, ...ONE_OF_A_KIND, wallet, seed: operationId, symbol, uri }),
      getAccount(chain, wallet),
      chain.rent(0),
      collection && assertCanJoin(chain, wallet, collection),
    ]);
    assertCanPayRent(own?.lamports ?? 0n, rent, rentMinimum);
    const parts = [
      `Create ${isCollection ? "the NFT collection" : "the NFT"} ${quoteStranger(name)}`,
      symbol && `(${quoteStranger(symbol)})`,
      uri && `with URI ${quoteStranger(uri, uri.length)}`,
      collection && `in collection ${collection}`,
    ];
    return {
      summary: `${parts.filter(Boolean).join(" ")}.`,
      steps: [{ instructions, intent: { spends: { [SOL]: rent } } }],
      details: { mint: address, collection, rent: formatSol(rent) },
      warnings: uri ? [] : ["Without a uri, wallets show no picture. update_token_metadata can add one."],
    };
  },
  report: ({ status }) => (status === "preview" ? { note: "The real call will choose another mint address." } : {}),
});
