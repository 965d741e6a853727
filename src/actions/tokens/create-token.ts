import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { formatAmount, formatSol, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { createClassicMint } from "../../tools/metaplex/classic-token.ts";
import { MOST_BYTES } from "../../tools/metaplex/metadata-layout.ts";
import { CREATION_FEE } from "../../tools/metaplex/rent.ts";
import { assertCanPayRent } from "../../tools/system/sol-transfer.ts";
import { createMint } from "../../tools/token/create-mint.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { documentFields, linkDocument, reportCreation } from "./metadata-document.ts";
import * as metadata from "./metadata-fields.ts";

export const createToken = defineWrite({
  name: "create_token",
  title: "Create a token",
  description: "Creates a token and mints its supply to this wallet. For more of one, use mint_tokens.",
  toolset: "tokens",
  input: {
    name: metadata.name,
    symbol: metadata.symbol,
    decimals: z.int().min(0).max(18).default(9).describe("Decimal places"),
    initialSupply: fields.amount("Whole tokens. Default: 0", { allowZero: true }).optional(),
    uri: metadata.uri.optional(),
    description: metadata.description.optional(),
    image: metadata.image.optional(),
    standard: z.enum(["token-2022", "metaplex"]).optional().describe("Default: the first"),
    mintable: z.boolean().default(true).describe("false fixes the supply for ever"),
    freezable: z.boolean().default(false).describe("Keep the power to freeze holders"),
  },
  output: {
    mint: z.string(),
    decimals: z.number(),
    supply: z.string(),
    mintAuthority: z.string().nullable(),
    freezeAuthority: z.string().nullable(),
    metadataAuthority: z.string(),
    rent: z.string(),
    ...documentFields,
    note: z.string().optional(),
  },
  examples: [
    {
      request: "Launch Harbour Coin with a fixed supply of a million.",
      input: { name: "Harbour Coin", symbol: "HRB", initialSupply: "1000000", mintable: false },
    },
  ],
  identity: async ({ initialSupply, standard, ...rest }) => ({
    ...rest,
    standard: metadata.unlessDefault(standard),
    initialSupply: initialSupply ?? "0",
  }),
  async plan({ initialSupply, standard, ...input }, context) {
    const { name, symbol, decimals, mintable, freezable } = input;
    const supply = initialSupply ? toBaseUnits(initialSupply, decimals, symbol) : 0n;
    if (supply === 0n && !mintable) {
      throw new PurserError(
        "INVALID_INPUT",
        "With no supply and mintable false, the token could never exist.",
        "Give an initialSupply.",
      );
    }
    const { chain, operationId } = context;
    const isClassic = standard === "metaplex";
    const mostBytes = isClassic ? MOST_BYTES.uri : metadata.MOST_URI_BYTES;
    const { uri, words, deliver } = linkDocument(input, mostBytes, context);
    const wallet = await context.wallet();
    const [{ address, instructions, rent }, own, rentMinimum] = await Promise.all([
      (isClassic ? createClassicMint : createMint)(chain, { ...input, wallet, seed: operationId, uri, supply }),
      getAccount(chain, wallet),
      chain.rent(0),
    ]);
    assertCanPayRent(own?.lamports ?? 0n, rent, rentMinimum);

    const shown = formatAmount(supply, decimals);
    const powers = `${mintable ? "More can be minted" : "The supply is fixed for ever"}, and holders ${freezable ? "can" : "cannot"} be frozen.`;
    const link = words && ` and ${words}`;
    const { details, warnings } = deliver();
    return {
      summary: `Create token ${quoteStranger(name)} (${quoteStranger(symbol)}) with a supply of ${shown}${link}. ${powers}${isClassic ? ` Metaplex charges up to ${formatSol(CREATION_FEE.metadata)} SOL.` : ""}`,
      steps: [{ instructions, intent: { spends: { [SOL]: rent } } }],
      details: {
        mint: address,
        decimals,
        supply: shown,
        mintAuthority: mintable ? wallet : null,
        freezeAuthority: freezable ? wallet : null,
        metadataAuthority: wallet,
        rent: formatSol(rent),
        ...details,
      },
      warnings,
    };
  },
  report: (outcome, { rent }, { standard }) => reportCreation(outcome, rent, standard),
});
