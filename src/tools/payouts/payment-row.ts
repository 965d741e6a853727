import { parseAddressOrName } from "../../core/address.ts";
import type { Amount } from "../../core/amounts.ts";
import { invalid } from "./bad-rows.ts";
import { isRecipient, isUnit, resemblesAmount, resemblesRecipient } from "./cells.ts";
import { means } from "./headings.ts";
import type { Layout } from "./layout.ts";
import { mayBeCommentedOut, unitsAskedFor } from "./notes.ts";
import { nameOf } from "./other-columns.ts";
import type { Row } from "./table.ts";

export interface Payout {
  line: number;
  /** An address, or a name that is still to be resolved. */
  to: string;
  amount: Amount;
  /** What the row says the amount is in. An empty text stands for an empty cell in a column of tokens. */
  units: string[];
}

/** What reading one row needs to know of its table. */
export interface RowFormat extends Layout {
  separator?: string;
  /** Whether the header and the payments differ in length. */
  isRagged: boolean;
  readAmount(row: Row): Amount;
}

/** Another address that the header does not account for, or one with such a number after it. */
function hasSecondPayment(cells: string[], { recipient, amount, header }: Layout): boolean {
  const isStray = (index: number): boolean => index !== recipient && index !== amount && !header?.cells[index];
  const isBeforeStrayAmount = (index: number): boolean => isStray(index + 1) && resemblesAmount(cells[index + 1] ?? "");
  return cells.some(
    (cell, index) => index !== recipient && (isStray(index) || isBeforeStrayAmount(index)) && isRecipient(cell),
  );
}

/** `address,1,500` under `address,amount,note` must not pay 1. A spreadsheet's rows are all as long as its header. */
function mayBeSplit({ cells }: Row, { amount, header, separator, isRagged, ignored }: RowFormat): boolean {
  if (separator !== "," && separator !== " ") return false;
  const isJoinable =
    /^\d[\d.]*$/.test(cells[amount] ?? "") && /^\d[\d.]*(?:\s?[a-z]+)?$/i.test(cells[amount + 1] ?? "");
  const next = header?.cells[amount + 1];
  return isJoinable && (isRagged || (!ignored.has(amount + 1) && (!next || means(next, "note", "memo"))));
}

function assertIsOnePayment(row: Row, cells: string[], format: RowFormat): void {
  if (row.cells.some((cell) => cell.includes("\n") && resemblesRecipient(cell.slice(cell.indexOf("\n")))))
    invalid("A quoted cell runs on over later rows.", "Close its quotation mark.");
  if (!cells[format.recipient]) invalid("The address is missing.", "Give one.");
  if (hasSecondPayment(cells, format))
    invalid("The row has a second recipient.", "Give each its own line, or put the other column in ignoreColumns.");
  if (mayBeSplit(row, format)) {
    const remedy = "Write it like 1500.25, and give every row the same columns. If the next number is something else";
    invalid("A separator may have split the amount in two.", `${remedy}, add ignoreColumns ["${format.amount + 2}"].`);
  }
}

function assertIsDue({ setAside }: Row, cells: string[], { others }: Layout): void {
  const ifNot = (index: number): string => `If that does not matter, add ignoreColumns ["${index + 1}"].`;
  if (setAside) invalid(`The row is ${setAside} in the workbook.`, "To pay it, undo that there.");
  for (const { column, check } of others) {
    const problem = check?.(cells[column.index] ?? "");
    if (problem) invalid(`Column ${nameOf(column)} ${problem}.`, ifNot(column.index));
  }
  if (mayBeCommentedOut(cells)) invalid("The row starts like a comment.", ifNot(0));
}

/** A plain zero, and not the first half of an unquoted `0,5`. */
export const isZero = (row: Row, format: RowFormat): boolean =>
  /^0+(?:[.,]0*)?(?:\s?[a-z]+)?$/i.test(row.cells[format.amount] ?? "") &&
  !mayBeSplit(row, format) &&
  !hasSecondPayment(withoutIgnored(row, format), format);

export const withoutIgnored = ({ cells }: Row, { ignored }: Layout): string[] =>
  cells.map((cell, index) => (ignored.has(index) ? "" : cell));

export function payoutOf(row: Row, format: RowFormat): Payout {
  const { recipient, amount: column, tokens, header } = format;
  const cells = withoutIgnored(row, format);
  assertIsOnePayment(row, cells, format);
  const [to, amount] = [parseAddressOrName(cells[recipient] ?? ""), format.readAmount(row)];
  assertIsDue(row, cells, format);
  const beside = header?.cells[column + 1] ? [] : cells.slice(column + 1, column + 2).filter(isUnit);
  // Only under a heading does an empty cell say anything.
  const named = tokens.flatMap((index) => cells[index] || (header?.cells[index] ? "" : []));
  const asked = format.others.flatMap(({ column }) => unitsAskedFor(cells[column.index] ?? ""));
  return { line: row.line, to, amount, units: [...(amount.unit ? [amount.unit] : []), ...beside, ...named, ...asked] };
}
