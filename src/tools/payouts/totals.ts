import { formatAmount, sum } from "../../core/amounts.ts";

const LABEL =
  "(?:(?:grand|sub|overall)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt\\p{L}*|somme|suma|итого|合计|合計)";
const STARTS = new RegExp(`^[^\\p{L}\\d]*${LABEL}(?!\\p{L})`, "iu");
const ONLY = new RegExp(`^[^\\p{L}\\d]*${LABEL}\\P{L}*$`, "iu");
const ENDS = / (?:sub)?total:?$/i;

export const mentionsTotal = (cell: string): boolean => STARTS.test(cell) || ENDS.test(cell);
export const isTotalLabel = (cell: string): boolean => ONLY.test(cell);

export function addAmounts(...amounts: string[]): string {
  const parts = amounts.map((amount) => amount.split("."));
  const decimals = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  return formatAmount(
    sum(parts.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(decimals, "0")))),
    decimals,
  );
}

/** What the payments add up to so far: all of them, and those since the last total. */
export class RunningTotal {
  all = "0";
  private section = "0";

  add(amount: string): void {
    this.all = addAmounts(this.all, amount);
    this.section = addAmounts(this.section, amount);
  }

  endSection(): void {
    this.section = "0";
  }

  is(amount: string): boolean {
    return amount === this.section || amount === this.all;
  }

  /** A spreadsheet adds in floating point, so the sum that it stores is right to about 12 digits. */
  isAbout(amount: string): boolean {
    return [this.section, this.all].some((total) => Math.abs(Number(total) - Number(amount)) <= Number(total) * 1e-12);
  }
}
