import { z } from "zod";
import { parseAddress } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { findToken, tradedMint } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";

export const figure: z.ZodNullable<z.ZodNumber> = z.number().nullable();

/** Result fields of every tool that reports one service's answer. */
export const SOURCED = {
  source: z.string(),
  ageSeconds: z.number(),
  stale: z.string().optional(),
  note: z.string().optional(),
};

/** The mainnet mint that a `token` argument names, whichever network the wallet is on. */
export function mainnetMint(token: string): string {
  const found = findToken("mainnet", token);
  if (found) return tradedMint(found);
  const problem = `${quoteStranger(token, 20)} is not a built-in symbol, and many tokens can share one.`;
  throw new PurserError("INVALID_INPUT", problem, "Give the mint address; find_pools looks it up by name.");
}

/** Text to search for. A link stands for the address in it, and `$BONK` for `BONK`. */
export const searchText = (description: string): z.ZodType<string> =>
  z
    .string()
    .transform((text) => (/^\s*https?:\/\//i.test(text) ? parseAddress(text) : text.trim().replace(/^\$/, "")))
    // The limit is below the length of a private key, which must not travel to a service by mistake.
    .refine((text) => text.length > 0 && text.length <= 60, "Give 1 to 60 characters")
    .describe(description);

const SPAN_UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** In the largest unit of which there are at least two. */
export function describeSpan(ms: number): string {
  const [unit, size] = SPAN_UNITS.find(([, size]) => ms >= 2 * size) ?? ["second", 1000];
  const count = Math.max(0, Math.round(ms / size));
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}
