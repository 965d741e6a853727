import { z } from "zod";
import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { assertHolds, readMintAccount, resolveMint } from "../../tools/token/admin/administer.ts";
import {
  METADATA_FIELDS,
  type MetadataEdit,
  ownMetadata,
  updateMetadata,
} from "../../tools/token/admin/update-metadata.ts";
import { mintAuthorities } from "../../tools/token/authorities.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import * as metadata from "../tokens/metadata-fields.ts";

export const updateTokenMetadata = defineWrite({
  name: "update_token_metadata",
  title: "Change a token's name, symbol or URI",
  description:
    "Changes the name, symbol or URI of a Token-2022 token or NFT whose metadata authority is this wallet. What is left out stays as it is. To lock them, use set_token_authority.",
  toolset: "token-admin",
  input: {
    token: fields.token("Mint address"),
    name: metadata.name.optional(),
    symbol: metadata.symbol.optional(),
    uri: metadata.uri.optional(),
  },
  output: { token: z.string(), updated: z.array(z.string()), rent: z.string() },
  examples: [{ request: "Rename my token to Harbour Gold.", input: { token: EXAMPLE.mint, name: "Harbour Gold" } }],
  async plan(input, context) {
    const { chain } = context;
    const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, input.token)]);
    const read = await readMintAccount(chain, mint);
    const old = ownMetadata(read.token);
    assertHolds(wallet, "metadata authority", read.account);
    const edits = METADATA_FIELDS.flatMap((field): MetadataEdit[] => {
      const value = input[field];
      return value === undefined || value === old[field] ? [] : [[field, value]];
    });
    if (edits.length === 0)
      throw new PurserError("INVALID_INPUT", "Nothing would change.", "Give a new name, symbol or uri.");

    const { instructions, rent } = await updateMetadata(chain, wallet, read, edits);
    // Whoever may close the mint could one day collect the added rent.
    const closer = mintAuthorities(read.token.mint)["close authority"];
    const changes = edits.map(
      ([field, value]) => `${field} from ${quoteStranger(old[field])} to ${quoteStranger(value, value.length)}`,
    );
    return {
      summary: `Change the metadata of ${mint}: ${changes.join(", ")}.`,
      steps: [
        { instructions, intent: { spends: { [SOL]: rent }, recipients: closer ? [closer] : [], governs: [mint] } },
      ],
      details: { token: mint, updated: edits.map(([field]) => field), rent: formatSol(rent) },
    };
  },
});
