import { quoteStranger } from "../../core/untrusted.ts";
import { invalid } from "./bad-rows.ts";
import { columnOfLetters } from "./lines.ts";
import { MOST_ROWS, type Row } from "./table.ts";

/** What a caller can say about a list, to settle a refusal without editing the file. */
export interface ListChoices {
  addressColumn?: string;
  amountColumn?: string;
  sheet?: string;
  /** Such as `3,7-9`. */
  skipLines?: string;
  ignoreColumns?: string[];
}

/** The rows that `skipLines` names. A range that names none is a slip, and the row that was meant would be paid. */
export function skippedRows(rows: Row[], skipLines = ""): Set<Row> {
  const skipped = new Set<Row>();
  const ranges = skipLines.replace(/\s*[-–]\s*/g, "-").split(/[\s,;[\]]+/);
  if (ranges.length > MOST_ROWS) invalid("skipLines is too long.", "Join lines into ranges, like 7-9.");
  for (const range of ranges.filter(Boolean)) {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
    if (!first) invalid("skipLines is not a list of line numbers.", 'Write it like "3,7-9".');
    const named = rows.filter(({ line }) => line >= Number(first) && line <= Number(last));
    if (named.length === 0)
      invalid(`skipLines names ${range}, where the list has nothing.`, "Count lines from 1, with titles and header.");
    for (const row of named) skipped.add(row);
  }
  return skipped;
}

const folded = (text: string): string => text.trim().replace(/\s+/g, " ").toLowerCase();
export const isHeaded = (heading: string, name: string): boolean => folded(heading) === folded(name);

/** The columns that an argument names by heading, by number from 1, or by letter. */
export function columnsNamed(argument: keyof ListChoices, name: string, headings: string[]): number[] {
  const headed = headings.flatMap((heading, index) => (heading && isHeaded(heading, name) ? index : []));
  if (headed.length > 0) return headed;
  const index = /^[a-z]{1,2}$/i.test(name) ? columnOfLetters(name) : Number(name) - 1;
  if (index in headings) return [index];
  const remedy = `Give a heading, or a number from 1 to ${headings.length}.`;
  return invalid(`${argument}: the list has no column ${quoteStranger(name, 40)}.`, remedy);
}
