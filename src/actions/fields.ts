import { z } from "zod";
import { hasTerms, isAddress, parseAddress, parseAddressOrName, parseSignature } from "../core/address.ts";
import { type Amount, parseAmount } from "../core/amounts.ts";
import { SOL } from "../core/known-tokens.ts";
import { PUBLIC_NETWORKS } from "../core/networks.ts";
import { parseSince, parseUntil } from "../core/period.ts";
import { STATUSES } from "../spend/outcome.ts";

/** An address, an explorer link or a name. Pass it through `resolveAddress`. */
export const address = (description: string): z.ZodType<string> =>
  z.string().transform(parseAddressOrName).describe(description);

const parseAddressOrRequest = (text: string): string =>
  hasTerms(text.trim()) ? text.trim() : parseAddressOrName(text);

/** Like `address`, but a `solana:` link with terms is kept whole, to be held against the call. */
export const addressOrRequest = (description: string): z.ZodType<string> =>
  z.string().transform(parseAddressOrRequest).describe(description);

/** An address or an explorer link, where a `.sol` name would make no sense: a pool, a stake account. */
export const plainAddress = (description: string): z.ZodType<string> =>
  z.string().transform(parseAddress).describe(description);

export const signature = (description: string): z.ZodType<string> =>
  z.string().transform(parseSignature).describe(description);

/** Epoch milliseconds: the first moment of a period. */
export const since = (description: string): z.ZodType<number> => z.string().transform(parseSince).describe(description);

/** Epoch milliseconds: the first moment after a period. */
export const until = (description: string): z.ZodType<number> => z.string().transform(parseUntil).describe(description);

function parseToken(written: string): string {
  const text = written.trim();
  return /^\$?[a-z0-9]{1,12}$/i.test(text) && !isAddress(text)
    ? text.replace("$", "").toUpperCase()
    : parseAddress(text);
}

/** A mint, or a symbol in upper case. Pass it through `resolveToken`. */
export const token = (description = "Mint address, or SOL, USDC…"): z.ZodType<string> =>
  z.string().transform(parseToken).describe(description);

/** An argument that is read by one of these also takes a contact's name. */
export const NAMED_BY_PARSER: ReadonlyMap<unknown, "address" | "token"> = new Map<unknown, "address" | "token">([
  [parseAddress, "address"],
  [parseAddressOrName, "address"],
  [parseAddressOrRequest, "address"],
  [parseToken, "token"],
]);

export const contacts = z.array(z.object({ name: z.string(), address: z.string() }));

/** zod leaves the default of a transformed value out of the listing, so the description gives it. */
export const tokenOrSol = (): z.ZodType<string> => token("Mint address, or USDC… Default: SOL").default(SOL);

/** Listed as text, but a JSON number is taken when its digits are certain. */
export function amount(description: string, options: { allowZero?: boolean } = {}): z.ZodType<Amount> {
  const asText = (value: unknown): unknown => (typeof value === "number" ? parseAmount(value, options).text : value);
  return z
    .preprocess(
      asText,
      z.string().transform((text) => parseAmount(text, options)),
    )
    .describe(description);
}

export const limit = (fallback: number, most: number, description = "Most rows"): z.ZodDefault<z.ZodNumber> =>
  z.int().min(1).max(most).default(fallback).describe(description);

/** Text that goes on chain, where limits count bytes. */
export const chainText = (maxBytes: number, description: string): z.ZodType<string> =>
  z
    .string()
    .trim()
    .refine((text) => text !== "", "Must not be blank")
    .refine((text) => Buffer.byteLength(text) <= maxBytes, `Too long: at most ${maxBytes} bytes`)
    .describe(description);

export const changes = z.array(z.object({ owner: z.string(), token: z.string(), amount: z.string() }));

/** The argument of every tool that can read any cluster. */
export const READING_INPUT = {
  network: z
    .preprocess((name) => (name === "mainnet-beta" ? "mainnet" : name), z.enum(PUBLIC_NETWORKS).optional())
    .optional()
    .describe("Default: the wallet's"),
};

/** Arguments of every signing tool. */
export const SIGNING_INPUT = {
  dryRun: z.boolean().optional().describe("Preview only"),
  // A refinement stays out of the listing, where every signing tool would pay for it.
  idempotencyKey: z
    .string()
    .refine((key) => key.length <= 200, "Too long: at most 200 characters")
    .optional()
    .describe("Same key never pays twice; a new one pays again"),
};

/** Result fields of every signing tool. */
export const SIGNING_OUTPUT = {
  status: z.enum(STATUSES),
  summary: z.string(),
  message: z.string().optional(),
  operationId: z.string(),
  signature: z.string().optional(),
  duplicate: z.boolean().optional(),
  fee: z.string(),
  changes,
  warnings: z.array(z.string()),
  explorerUrl: z.string().optional(),
};
