import { stringify } from "csv-stringify/sync";
import { visibleLine } from "./untrusted.ts";

/** A negative amount stays a number. Where the separator is a semicolon, a cell can also begin after one. */
function cell(text: string): { value: string; escape_formulas: boolean } {
  const value = visibleLine(text).replace(/;(?=[ "]*[=+\-@])/g, ";'");
  return { value: value.trim(), escape_formulas: !/^-\d+(\.\d+)?$/.test(value) };
}

/** CSV in which no text can run as a formula. The byte-order mark tells Excel that it is UTF-8. */
export function toCsv(rows: (string | null | undefined)[][], { bom = true }: { bom?: boolean } = {}): string {
  return stringify(rows, { bom, cast: { string: cell } });
}
