import { z } from "zod";
import { decodeWire } from "../../chain/history/decode-transaction.ts";
import { PurserError } from "../../core/errors.ts";

/** The largest transaction, 4,096 bytes, with room for line breaks. */
const LONGEST_TEXT = 6000;

function parseTransaction(written: string): Uint8Array {
  const text = written.replace(/\s/g, "");
  if (!/^[\w+/-]+={0,2}$/.test(text))
    throw new PurserError("INVALID_INPUT", "This is not base64.", "Give the whole serialized transaction as base64.");
  const bytes = Buffer.from(text, "base64");
  decodeWire(bytes);
  return bytes;
}

export const transaction: z.ZodType<Uint8Array> = z
  .string()
  .refine((text) => text.length <= LONGEST_TEXT, {
    error: "Too long: no transaction has more than 4,096 bytes",
    abort: true,
  })
  .transform(parseTransaction)
  .describe("The serialized transaction, as base64");
