import { type Amount, parseAmount } from "../../core/amounts.ts";
import { invalid } from "./bad-rows.ts";
import { resemblesAmount } from "./cells.ts";
import type { Row } from "./table.ts";

/** One mark with three digits after it: thousands in some countries, decimals in others. */
const EITHER_WAY = /^[1-9]\d{0,2}([.,])\d{3}(?![\d.,])/;

function showsDecimal(mark: "." | ",", cells: string[]): boolean {
  const decimal = new RegExp(`^[^${mark}]*[${mark}]\\d+(?:\\s*[a-z]+)?$`, "i");
  return cells.some((cell) => decimal.test(cell) && !EITHER_WAY.test(cell));
}

const showsGrouping = (mark: "." | ",", cells: string[]): boolean => cells.some((cell) => cell.split(mark).length > 2);

/** As in `1,250.75`, where the first mark can only group. */
const showsBoth = (grouping: string, decimal: string, cells: string[]): boolean =>
  cells.some((cell) => new RegExp(`\\d[${grouping}]\\d{3}[${decimal}]\\d`).test(cell));

/**
 * Reads the amounts of one column. Its other cells settle what `1,500` means, if they all agree. A row that is left
 * out settles nothing, but still casts doubt.
 */
export function amountReader(
  rows: Row[],
  leftOut: Row[],
  column: number,
  separator: string | undefined,
): (row: Row) => Amount {
  const isStored = ({ numbers }: Row): boolean => numbers?.includes(column) ?? false;
  const cellsOf = (some: Row[]): string[] =>
    some.flatMap((row) => (isStored(row) ? [] : (row.cells[column] ?? []))).filter(resemblesAmount);
  const [cells, all] = [cellsOf(rows), cellsOf([...rows, ...leftOut])];
  const [hasCommas, hasPoints] = [showsDecimal(",", all), showsDecimal(".", all)];
  const commaIsDecimal = showsDecimal(",", cells) && !hasPoints && !showsGrouping(",", all);
  const commaGroups = (showsBoth(",", ".", cells) || showsGrouping(",", cells)) && !hasCommas;
  const pointGroups = showsBoth(".", ",", cells) && !hasPoints;
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  const pointMayGroup = hasCommas || showsGrouping(".", all) || (separator === ";" && !showsDecimal(".", cells));

  return (row) => {
    const cell = row.cells[column] ?? "";
    if (cell === "") invalid("The amount is missing.", "Give a number of tokens.");
    // Only what looks like a number is ever quoted back.
    if (!resemblesAmount(cell)) invalid("The amount is not a number.", 'Write it like "1.5".');
    if (/\de[-+]?\d/i.test(cell)) {
      const problem = "The amount is in scientific notation, in which a spreadsheet drops digits.";
      invalid(problem, "Format the column as a number with all its decimals, and save it again.");
    }
    const mark = isStored(row) ? undefined : EITHER_WAY.exec(cell)?.[1];
    if (mark && (mark === "," ? commaGroups : pointGroups)) return parseAmount(cell.replace(mark, ""));
    if (mark === "." && pointMayGroup) {
      const problem = `The amount "${cell}" is ambiguous in this list: the point may mark thousands or decimals.`;
      invalid(problem, "Write it without a thousands mark, or with four decimals.");
    }
    return parseAmount(mark === "," && commaIsDecimal ? cell.replace(",", ".") : cell);
  };
}
