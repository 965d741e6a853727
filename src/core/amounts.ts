import { PurserError } from "./errors.ts";
import { cleanText } from "./untrusted.ts";

export const U64_MAX: bigint = 2n ** 64n - 1n;
export const SOL_DECIMALS = 9;
const LONGEST_AMOUNT = 300;

/** An amount in whole tokens, before a mint's decimals are known. */
export class Amount {
  /** Plain decimal text with no spare zeros, or `all`. */
  readonly text: string;
  /** The symbol written beside the number, as in `0.5 SOL`. */
  readonly unit: string | undefined;

  constructor(text: string, unit?: string) {
    this.text = text;
    this.unit = unit;
  }

  get isAll(): boolean {
    return this.text === "all";
  }

  /** Equal amounts serialise alike, however they were spelt. */
  toJSON(): string {
    return this.text;
  }
}

function refuse(value: string | number, cause: string, remedy = 'Write it like "1.5".'): never {
  throw new PurserError("INVALID_INPUT", `The amount "${cleanText(String(value), 40)}" ${cause}.`, remedy);
}

/** A double keeps 15 significant digits for certain; past that, JSON parsing may already have changed them. */
function digitsOfNumber(value: number): string {
  if (!Number.isFinite(value) || Number(value.toPrecision(15)) !== value || Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    refuse(value, "is a JSON number with more than 15 certain digits", "Send it as text.");
  }
  const [mantissa = "", exponent = "0"] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const decimals = digits.length - 1 - Number(exponent);
  const units = BigInt(digits) * 10n ** BigInt(Math.max(0, -decimals));
  return formatAmount(value < 0 ? -units : units, Math.max(0, decimals));
}

/** Rewrites grouping and decimal commas as plain decimal text, where only one reading is possible. */
function plainDecimal(written: string): string {
  if (/^(\d+\.?\d*|\.\d+)$/.test(written)) return written;
  if (/^[1-9]\d{0,2},\d{3}$/.test(written)) {
    const [whole, fraction] = [written.replace(",", ""), written.replace(",", ".")];
    refuse(written, "is ambiguous: the comma may mark thousands or decimals", `Write "${whole}" or "${fraction}".`);
  }
  if (/^\d*,\d+$/.test(written)) return written.replace(",", ".");
  const grouped = /^([1-9]\d{0,2}([,.\s'’_])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(written);
  if (!grouped) refuse(written, "is not a decimal number");
  return `${grouped[1]?.replace(/\D/g, "")}.${grouped[3] ?? ""}`;
}

/** Reads an amount as a person or a model writes it. Never rounds and never guesses. */
export function parseAmount(value: string | number, options: { allowZero?: boolean } = {}): Amount {
  const written = typeof value === "number" ? digitsOfNumber(value) : value.trim();
  if (written.length > LONGEST_AMOUNT) refuse(value, `is longer than ${LONGEST_AMOUNT} characters`);
  if (written.toLowerCase() === "all") return new Amount("all");
  if (/\p{Sc}/u.test(written)) refuse(value, "is in a currency, not in tokens", "Give the number of tokens.");
  if (/^[-−(]/.test(written)) refuse(value, "is negative", "Give an amount above zero.");

  const [, number = written, unit] =
    /^(.*[\d.])\s+([a-z][a-z0-9]*)$/i.exec(written) ?? /^(.*\d)(sol)$/i.exec(written) ?? [];
  const [whole = "", fraction = ""] = plainDecimal(number).split(".");
  const text = formatAmount(BigInt(whole + fraction), fraction.length);
  if (text === "0" && !options.allowZero) refuse(value, "is zero", "Give an amount above zero.");
  return new Amount(text, unit?.toUpperCase());
}

/** `symbol` is the token's trusted symbol, if it has one: a unit written in the amount must match it. */
export function toBaseUnits(amount: Amount, decimals: number, symbol?: string): bigint {
  if (amount.isAll) refuse("all", "has no meaning here", "Give a number.");
  if (amount.unit && amount.unit !== symbol?.toUpperCase()) {
    const remedy = "Give the bare number, and name the token in its own argument.";
    refuse(`${amount.text} ${amount.unit}`, `names a unit other than ${symbol ?? "this token's"}`, remedy);
  }
  const [whole = "", fraction = ""] = amount.text.split(".");
  if (fraction.length > decimals) {
    const remedy = `Use at most ${decimals} decimals; amounts are never rounded.`;
    refuse(amount.text, `has ${fraction.length} decimals and the token has ${decimals}`, remedy);
  }
  const units = BigInt(whole + fraction.padEnd(decimals, "0"));
  if (units > U64_MAX) {
    refuse(amount.text, "is too large", `The maximum with ${decimals} decimals is ${formatAmount(U64_MAX, decimals)}.`);
  }
  return units;
}

/** Signed decimal text without trailing zeros. */
export function formatAmount(units: bigint, decimals: number): string {
  const digits = (units < 0n ? -units : units).toString().padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const fraction = digits.slice(point).replace(/0+$/, "");
  return `${units < 0n ? "-" : ""}${digits.slice(0, point)}${fraction && `.${fraction}`}`;
}

export function formatSol(lamports: bigint): string {
  return formatAmount(lamports, SOL_DECIMALS);
}

export function sum(values: Iterable<bigint>): bigint {
  let total = 0n;
  for (const value of values) total += value;
  return total;
}

export const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
