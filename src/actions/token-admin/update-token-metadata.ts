import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { orCoreItem } from "../../tools/metaplex/core/handling.ts";
import { embeddedMetadata } from "../../tools/metaplex/token-metadata.ts";
import { assertHolds, readMintAccount, resolveMint } from "../../tools/token/admin/administer.ts";
import {
  METADATA_FIELDS,
  type MetadataEdit,
  type MetadataField,
  updateMetadata,
} from "../../tools/token/admin/update-metadata.ts";
import { mintAuthorities } from "../../tools/token/authorities.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import * as metadata from "../tokens/metadata-fields.ts";
import { type Editable, editableCore, editableMetaplex } from "./metaplex-admin.ts";

async function editableMint(chain: Chain, wallet: string, mint: string): Promise<Editable> {
  const read = await readMintAccount(chain, mint);
  const old = embeddedMetadata(read.token.mint);
  if (!old) return editableMetaplex(chain, wallet, mint);
  assertHolds(wallet, "metadata authority", read.account);
  return {
    old,
    async edit(edits) {
      const pairs = Object.entries(edits) as [MetadataField, string][];
      const { instructions, rent } = await updateMetadata(chain, wallet, read, old, pairs);
      // Whoever may close the mint could one day collect the added rent.
      const closer = mintAuthorities(read.token.mint)["close authority"];
      const intent = { spends: { [SOL]: rent }, recipients: closer ? [closer] : [], governs: [mint] };
      return { step: { instructions, intent }, rent };
    },
  };
}

export const updateTokenMetadata = defineWrite({
  name: "update_token_metadata",
  title: "Change a token's name, symbol or URI",
  description:
    "Changes the name, symbol or URI of a token, NFT or collection whose metadata authority is this wallet. What is left out stays as it is. To lock them, use set_token_authority.",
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
    const { old, edit } = await orCoreItem(chain, mint, editableMint(chain, wallet, mint), (item) =>
      editableCore(chain, wallet, item),
    );
    const edits = METADATA_FIELDS.flatMap((field): MetadataEdit[] => {
      const value = input[field];
      return value === undefined || value === old[field] ? [] : [[field, value]];
    });
    if (edits.length === 0)
      throw new PurserError("INVALID_INPUT", "Nothing would change.", "Give a new name, symbol or uri.");

    const { step, rent } = await edit(Object.fromEntries(edits));
    const changes = edits.map(
      ([field, value]) => `${field} from ${quoteStranger(old[field])} to ${quoteStranger(value, value.length)}`,
    );
    return {
      summary: `Change the metadata of ${mint}: ${changes.join(", ")}.`,
      steps: [step],
      details: { token: mint, updated: edits.map(([field]) => field), rent: formatSol(rent) },
    };
  },
});
