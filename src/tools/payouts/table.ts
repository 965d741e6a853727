import { invalid } from "./bad-rows.ts";

export const MOST_ROWS = 10_000;
/** Room for titles, totals, notes and a rule under every row. */
export const MOST_RECORDS = 2 * MOST_ROWS + 1000;
export const MOST_COLUMNS = 200;
/** In a workbook or JSON many cells can share one text, so it is cut before any of them is searched. */
export const LONGEST_CELL = 500;

export interface Row {
  /** Where it starts in the file, counted from 1. */
  line: number;
  cells: string[];
  /** Columns that the file stores as numbers, whose point can only be a decimal point. */
  numbers?: number[];
  /** How a workbook sets the row aside. */
  setAside?: "hidden" | "struck through";
}

/** What every format is read into. */
export interface Table {
  rows: Row[];
  /** Only text has one. */
  separator?: string;
  /** Where the format itself names the columns. It is not among the rows. */
  header?: Row;
  /** Where the format itself names the list. */
  titles?: Row[];
  /** Columns that the file gives once, beside a list of several rows. */
  shared?: number[];
}

/** False for an empty row or a rule. */
export const hasContent = ({ cells }: Row): boolean => cells.some((cell) => /[\p{L}\p{N}]/u.test(cell));

export function tooManyRows(): never {
  invalid(`The list has more than ${MOST_ROWS} rows.`, "Split it into shorter lists.");
}

export function tooManyColumns(): never {
  invalid(`The list has more than ${MOST_COLUMNS} columns.`, "Remove the columns that are not needed.");
}
