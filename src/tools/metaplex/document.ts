import { z } from "zod";
import { words } from "../../core/lenient.ts";

// The JSON that a token's URI leads to, from which wallets take its picture and description.

const DATA_URI = "data:application/json;base64,";
const shown = z.object({ description: words(300), image: words(300) });

export interface MetadataDocument {
  name: string;
  symbol?: string;
  description?: string;
  image?: string;
}

/** A URI that holds the document itself, and so needs no host. */
export const embed = (document: MetadataDocument): string =>
  DATA_URI + Buffer.from(JSON.stringify(document)).toString("base64");

/** Cleaned, but still a stranger's. Undefined for any other URI, which is never fetched. */
export function readEmbedded(uri: string): Pick<MetadataDocument, "description" | "image"> | undefined {
  if (!uri.startsWith(DATA_URI)) return undefined;
  try {
    const { description, image } = shown.parse(
      JSON.parse(Buffer.from(uri.slice(DATA_URI.length), "base64").toString()),
    );
    return { description: description || undefined, image: image || undefined };
  } catch {
    return undefined;
  }
}
