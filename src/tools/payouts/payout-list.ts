import type { AddressBook } from "../../core/address-book.ts";
import { invalid } from "./bad-rows.ts";
import { withPlainDigits } from "./cells.ts";
import { type ListChoices, skippedRows } from "./choices.ts";
import { replaceNames } from "./contact-cells.ts";
import { readTable } from "./formats/index.ts";
import { findHeader } from "./header.ts";
import { means, symbolsIn, unitOfAmounts } from "./headings.ts";
import { findLayout, type Layout } from "./layout.ts";
import { namedLines } from "./lines.ts";
import { ListReader } from "./list-reader.ts";
import { isCommentedOut, type Mention } from "./notes.ts";
import { nameOf } from "./other-columns.ts";
import type { Payout } from "./payment-row.ts";
import { MOST_ROWS, type Row, type Table, tooManyRows } from "./table.ts";
import { addAmounts } from "./totals.ts";

export type { Payout };

export interface PayoutList {
  payouts: Payout[];
  /** What the header, titles and notes say is paid. */
  mentions: Mention[];
  warnings: string[];
}

export const totalOf = (payouts: readonly Payout[]): string => addAmounts(...payouts.map(({ amount }) => amount.text));

function noRows(): never {
  invalid("The list has no rows to pay.", "Give each row a Solana address and an amount above zero.");
}

function assertUnderstood({ others }: Layout): void {
  const unknown = others.flatMap(({ column, check }) => (check ? [] : column));
  if (unknown.length === 0) return;
  const problem = `The list has columns that may say whether or how to pay, and are not understood`;
  const numbers = JSON.stringify(unknown.map(({ index }) => String(index + 1)));
  const remedy = `If they do not matter, add ignoreColumns ${numbers}, and leave out any rows that they rule out with skipLines.`;
  invalid(`${problem}: ${unknown.slice(0, 8).map(nameOf).join(", ")}.`, remedy);
}

/** What is written once is not paid once for each row, unless the caller says that of the amount. */
function assertRowsAreOwn({ shared = [] }: Table, { recipient, amount }: Layout, choices: ListChoices): void {
  if (shared.includes(recipient))
    invalid("The JSON gives its recipient once, beside a list.", "Give each entry of the list its own address.");
  if (shared.includes(amount) && choices.amountColumn === undefined) {
    const remedy = `Name each entry's own amount with amountColumn, or give "${amount + 1}" to pay this one to each.`;
    invalid("The JSON gives an amount once, beside the list, so it may be a total.", remedy);
  }
}

function headerMentions({ header, amount, recipient }: Layout): Mention[] {
  if (!header) return [];
  const { cells, line } = header;
  const unit = unitOfAmounts(cells, amount);
  // A title that was split into cells can pass for a header.
  const isTitle = !cells.some((cell) => means(cell, "recipient", "amount"));
  const units = unit ? [unit] : isTitle ? symbolsIn(cells[recipient] ?? "") : [];
  return units.length > 0 ? [{ line, units }] : [];
}

/** Reads a list as people save it. Every line and column is understood, harmless, or named in one refusal. */
export async function readPayoutList(
  source: string | Buffer,
  choices: ListChoices = {},
  book?: AddressBook,
): Promise<PayoutList> {
  const table = await readTable(source, choices.sheet, book);
  for (const row of table.rows) row.cells = row.cells.map(withPlainDigits);
  const skipped = skippedRows([table.titles ?? [], table.header ?? [], table.rows].flat(), choices.skipLines);
  const isKept = (row: Row): boolean => !skipped.has(row);
  const kept = table.rows.filter(isKept);
  if (book) replaceNames(kept, table.header, book, choices);
  const uncommented = kept.filter((row) => !isCommentedOut(row, undefined));
  const header = table.header && isKept(table.header) ? table.header : findHeader(uncommented, choices);
  const comments = new Set(kept.filter((row) => isCommentedOut(row, header)));
  const rows = kept.filter((row) => !comments.has(row));
  const start = header ? rows.indexOf(header) + 1 : 0;
  const [titles, body] = [rows.slice(0, Math.max(0, start - 1)), rows.slice(start)];
  if (body.length === 0) noRows();

  const skippedHeader = header ? undefined : (table.header ?? findHeader(table.rows, choices));
  const layout = findLayout(body, header, choices, skippedHeader);
  assertRowsAreOwn(table, layout, choices);
  const reader = new ListReader(body, layout, table.separator, [...skipped, ...comments]);
  reader.read(table.titles?.filter(isKept) ?? titles);
  const { payouts, unpaid, mentions } = reader;
  if (payouts.length > MOST_ROWS) tooManyRows();
  reader.bad.assertNone();
  if (payouts.length === 0) noRows();
  assertUnderstood(layout);

  const notPaid: [string, Row[]][] = [
    ["Left out by skipLines", [...skipped]],
    ["Commented out, and not paid", [...comments]],
    ["Above the header, and not paid", unpaid.above],
    ["Read as a total, and not paid", unpaid.totals],
    ["The amount is zero, so nothing is paid", unpaid.zeros],
    ["Passed over, with no address and no amount", unpaid.notes],
  ];
  const warnings = notPaid.flatMap(([why, lines]) => (lines.length > 0 ? `${why}: ${namedLines(lines)}.` : []));
  return { payouts, mentions: [...headerMentions(layout), ...mentions], warnings: [...layout.warnings, ...warnings] };
}
