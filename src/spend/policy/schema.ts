import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import { parseAmount } from "../../core/amounts.ts";
import { mayBeName } from "../../core/contact-name.ts";
import { PurserError } from "../../core/errors.ts";

const amount = (description: string): z.ZodType<string, string | number> =>
  z
    .union([z.string(), z.number()], 'Expected an amount such as "0.5"')
    .transform((written, { issues }) => {
      try {
        const { isAll, text, unit } = parseAmount(written, { allowZero: true });
        if (!isAll && !unit) return text;
        issues.push({ code: "custom", input: written, message: 'Expected a bare number such as "0.5"' });
      } catch (error) {
        if (!(error instanceof PurserError)) throw error;
        issues.push({ code: "custom", input: written, message: `${error.message} ${error.remedy}` });
      }
      return z.NEVER;
    })
    .describe(description);

const address = z.string().trim().refine(isAddress, "Not a Solana address");

const recipient = z
  .string()
  .trim()
  .refine((text) => isAddress(text) || mayBeName(text), "Not a Solana address");

/** A misspelt key is an error that lists the right ones. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape)
    .filter((key) => key !== "$schema")
    .join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `Unrecognized key "${issue.keys[0]}"; the keys here are ${known}`
        : undefined,
  });
}

const limit = section({
  perOperation: amount("The most that one operation may take out, in whole tokens or dollars.").optional(),
  perDay: amount("The most that may leave in any 24 hours, in whole tokens or dollars.").optional(),
}).refine(({ perOperation, perDay }) => perOperation ?? perDay, "Give perOperation, perDay or both");

const limits = z.record(z.string(), limit);

/** The only forms that the HTTP server gives a caller. Any other could never match, and would leave one unlimited. */
const callerId = z.string().regex(/^(token|oauth:\S(.*\S)?)$/);

const callers = z.record(
  callerId,
  section({
    limits: limits
      .refine((rows) => Object.keys(rows).length > 0, "Give at least one limit")
      .describe("Like the wallet's, with their own 24-hour totals."),
  }),
  {
    error: ({ code }) =>
      code === "invalid_key"
        ? 'No caller can have this id; write "oauth:" and the access token\'s sub, or "token" for PURSER_HTTP_TOKEN'
        : undefined,
  },
);

/** People quote numbers and capitalise words. */
function asTyped<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  const tidy = (text: string): string | number => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : text.toLowerCase());
  return z.preprocess((value) => (typeof value === "string" ? tidy(value.trim()) : value), schema);
}

/** `policy.json`, format version 1. Later releases may add optional keys only. */
export const policySchema = section({
  $schema: z.string().optional(),
  version: asTyped(z.literal(1, "This release knows only format version 1")).optional().describe("The format version."),
  limits: limits
    .default({})
    .describe("By symbol, mint or contact. Fees and rent count as SOL. USD bounds all outflows together, in dollars."),
  callers: callers
    .optional()
    .describe('Limits that bind one caller on top of the wallet\'s, by "oauth:<sub>" or "token".'),
  recipients: z.array(recipient).optional().describe("When given, the only addresses and contacts that may be paid."),
  buy: asTyped(z.union([z.literal("any"), z.array(z.string())], 'Expected "any" or a list of symbols and mints'))
    .optional()
    .describe(
      'The tokens that a swap may take in exchange. By default "any", or with recipients, the built-in tokens and those that have a limit.',
    ),
  maxFee: amount("The most that one transaction's network fee may be, in SOL.").prefault("0.005"),
  maxSlippageBps: asTyped(z.int().min(0).max(10_000))
    .default(300)
    .describe("The most slippage that a swap may allow, in basis points."),
  maxPriceImpactPercent: asTyped(z.number().min(0).max(100))
    .default(3)
    .describe("The most that a swap may move the price, or give less than an independent price, in percent."),
  trustedPrograms: z
    .array(address)
    .default([])
    .describe(
      "Programs that Purser cannot decode, but that send_transaction may call and whose records of the wallet a swap may write to.",
    ),
  overLimit: asTyped(z.enum(["ask", "refuse"]))
    .default("ask")
    .describe("What happens to an operation outside these rules."),
}).meta({ title: "Purser policy" });

export type PolicyFile = z.output<typeof policySchema>;
