import { z } from "zod";
import { cleanText } from "./untrusted.ts";

// Pieces for reading outside services' replies: a bad field becomes null, and a bad row is dropped.

const DECIMAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** A finite number, sent as a number or as text. `"NaN"`, null and anything else give null. */
export const figure: z.ZodType<number | null> = z
  .union([z.number(), z.string().regex(DECIMAL).transform(Number).pipe(z.number())])
  .nullable()
  .catch(null);

/** An address, signature or slug. It is shown unmarked, so it cannot hold a sentence's spaces or punctuation. */
export const identifier: z.ZodString = z.string().regex(/^[\w-]{1,100}$/);

/** A stranger's text, cleaned and shortened; empty when missing. */
export const words = (maxLength: number): z.ZodType<string> =>
  z
    .string()
    .catch("")
    .transform((text) => cleanText(text, maxLength));

export const maybe = <T>(schema: z.ZodType<T>): z.ZodType<T | null> => schema.nullable().catch(null);

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}

/** A time as ISO text or epoch milliseconds, given back in UTC to the second. */
export const time: z.ZodType<string> = z
  .union([z.string(), z.number()])
  .transform((value) => new Date(value))
  .pipe(z.date())
  .transform((date) => isoTime(date.getTime()));

/** The rows that parse. If there are rows and none does, the format has changed, and "empty" would be a lie. */
export function rows<T>(row: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(maybe(row))
    .refine((all) => all.length === 0 || all.some((item) => item !== null))
    .transform((all) => all.filter((item) => item !== null));
}
