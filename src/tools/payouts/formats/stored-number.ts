import { formatAmount } from "../../../core/amounts.ts";

/** `1.5E-3` as `0.0015`, digit for digit. Any other text comes back as it is. */
export function withoutExponent(written: string): string {
  const [, sign, whole, fraction = "", exponent] = /^(-?)(\d+)(?:\.(\d+))?e([-+]?\d{1,2})$/i.exec(written) ?? [];
  if (!whole) return written;
  const decimals = fraction.length - Number(exponent);
  return sign + formatAmount(BigInt(whole + fraction) * 10n ** BigInt(Math.max(0, -decimals)), Math.max(0, decimals));
}

/**
 * A workbook's number. Spreadsheets print the double for 1.1 as 1.1000000000000001, so text that is exactly such a
 * printing of a number of at most 15 digits stands for that number. Any other digits are kept.
 */
export function storedNumber(stored: string): string {
  const written = withoutExponent(stored);
  const [value, digits] = [Number(stored), written.replace(/^[-0.]+|\./g, "").length];
  const isPrinted = (digits === 16 || digits === 17) && withoutExponent(value.toPrecision(digits)) === written;
  return isPrinted && Number(value.toPrecision(15)) === value ? withoutExponent(String(value)) : written;
}
