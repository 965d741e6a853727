import type { z } from "zod";
import { chainText } from "../fields.ts";

const MEDIA = "(?:png|jpe?g|gif|webp|svg|avif|bmp|ico|tiff?|heic|mp4|mov|webm)";

/** By the path's ending, or by a parameter that gateways use in its place. Nothing is fetched. */
function isMedia(url: string): boolean {
  const [path = "", query = ""] = url.replace(/#.*/, "").split("?");
  const inQuery = new RegExp(`(?:^|&)(?:(?:ext|format|fm)=|filename=[^&]*\\.)${MEDIA}(?:&|$)`, "i");
  return new RegExp(`\\.${MEDIA}$`, "i").test(path) || inQuery.test(query);
}

export const MOST_URI_BYTES = 300;

const link = (words: string): z.ZodType<string> =>
  chainText(MOST_URI_BYTES, words).refine(
    (text) => /^(https?|ipfs|ar):\/\/\S+$/i.test(text),
    "Not a URL: start it with https://, ipfs:// or ar://",
  );

/** Naming the default standard makes the same call as leaving it out. */
export const unlessDefault = (standard: string | undefined): string | undefined =>
  standard === "token-2022" ? undefined : standard;

export const name: z.ZodType<string> = chainText(64, "Display name");
export const symbol: z.ZodType<string> = chainText(16, "Ticker");
export const description: z.ZodType<string> = chainText(1000, "For wallets");
export const image: z.ZodType<string> = link("URL");
export const uri: z.ZodType<string> = link("URL of its JSON metadata").refine(
  (text) => !isMedia(text),
  'This is an image or video, and uri is a JSON document. Host {"name": …, "symbol": …, "image": "<this URL>"} and give its URL',
);
