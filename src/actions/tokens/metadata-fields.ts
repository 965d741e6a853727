import type { z } from "zod";
import { chainText } from "../fields.ts";

export const name: z.ZodType<string> = chainText(64, "Display name");
export const symbol: z.ZodType<string> = chainText(16, "Ticker");
export const uri: z.ZodType<string> = chainText(300, "URL of its JSON metadata (image, description)").refine(
  (text) => /^(https?|ipfs|ar):\/\/\S+$/i.test(text),
  "Not a URL: start it with https://, ipfs:// or ar://",
);
