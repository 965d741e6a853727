import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Outcome } from "../../spend/outcome.ts";
import { rentPaid } from "../../spend/rent-paid.ts";
import { placeNewFile, writeNewFile } from "../../tools/books/new-file.ts";
import { embed, type MetadataDocument } from "../../tools/metaplex/document.ts";
import type { PlanContext } from "../context.ts";
import { unlessDefault } from "./metadata-fields.ts";

export const documentFields = { metadataFile: z.string().optional(), metadataJson: z.string().optional() };

const EMBEDDED =
  "Its description and image are inside its URI, which some wallets do not read. A hosted uri suits all.";

/** Named by its content, so that an approval and a repeat leave the one file. */
function write(folder: string, json: string): string {
  const name = `metadata-${createHash("sha256").update(json).digest("hex").slice(0, 12)}.json`;
  const path = join(folder, name);
  if (!existsSync(path) || readFileSync(path, "utf8") !== json) writeNewFile(placeNewFile(folder, name, ".json"), json);
  return name;
}

interface Linked {
  /** What goes on the chain. */
  uri: string;
  /** For the summary; empty where there is no URI. */
  words: string;
  /** Writes the file, if there is one to host. Call it once the rest of the plan stands. */
  deliver(): { details: { metadataFile?: string; metadataJson?: string }; warnings: string[] };
}

/** A description and an image go inside the URI where none is given and they fit. Otherwise the user hosts them. */
export function linkDocument(
  { uri = "", name, symbol, description, image }: MetadataDocument & { uri?: string },
  mostUriBytes: number,
  { settings, isDryRun }: PlanContext,
): Linked {
  const filesDir = isDryRun ? undefined : settings.filesDir;
  const words = uri && `URI ${quoteStranger(uri, uri.length)}`;
  if (!description && !image) return { uri, words, deliver: () => ({ details: {}, warnings: [] }) };

  const document = { name, symbol, description, image };
  const embedded = embed(document);
  if (!uri && embedded.length <= mostUriBytes) {
    const parts = Object.entries({ description, image }).flatMap(([field, text]) =>
      text ? `${field} ${quoteStranger(text, text.length)}` : [],
    );
    return { uri: embedded, words: parts.join(" and "), deliver: () => ({ details: {}, warnings: [EMBEDDED] }) };
  }
  function deliver(): ReturnType<Linked["deliver"]> {
    const json = `${JSON.stringify(document, null, 2)}\n`;
    const details = filesDir ? { metadataFile: write(filesDir, json) } : { metadataJson: json };
    const what = details.metadataFile ? `${details.metadataFile}, in PURSER_FILES_DIR,` : "metadataJson";
    const where = uri ? "at its uri" : "and give its URL to update_token_metadata (toolset token-admin)";
    return { details, warnings: [`Wallets show no description or image yet. Host ${what} ${where}.`] };
  }
  return { uri, words, deliver };
}

/** Metaplex's fee follows the cluster's rent, so only the outcome knows what it came to. */
export function reportCreation(outcome: Outcome, rent: string, standard?: string): { rent: string; note?: string } {
  return {
    rent: (unlessDefault(standard) && rentPaid(outcome)) ?? rent,
    ...(outcome.status === "preview" && { note: "The real call will choose another mint address." }),
  };
}
