import { type Amount, parseAmount } from "../../core/amounts.ts";
import { invalid } from "./bad-rows.ts";
import { resemblesAmount } from "./cells.ts";

/** One mark with three digits after it: thousands in some countries, decimals in others. */
const EITHER_WAY = /^[1-9]\d{0,2}([.,])\d{3}(?![\d.,])/;

function showsDecimal(mark: "." | ",", cells: string[]): boolean {
  const decimal = new RegExp(`^[^${mark}]*[${mark}]\\d+(?:\\s*[a-z]+)?$`, "i");
  return cells.some((cell) => decimal.test(cell) && !EITHER_WAY.test(cell));
}

const showsGrouping = (mark: "." | ",", cells: string[]): boolean => cells.some((cell) => cell.split(mark).length > 2);

/** Reads the amounts of one column. Its other cells settle what `1,500` means only when that makes it the smaller. */
export function amountReader(cells: string[], separator: string): (cell: string) => Amount {
  const [hasCommas, hasPoints] = [showsDecimal(",", cells), showsDecimal(".", cells)];
  const commaIsDecimal = hasCommas && !hasPoints && !showsGrouping(",", cells);
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  const pointMayGroup = hasCommas || showsGrouping(".", cells) || (separator === ";" && !hasPoints);

  return (cell) => {
    if (cell === "") invalid("The amount is missing.", "Give a number of tokens.");
    // Only what looks like a number is ever quoted back.
    if (!resemblesAmount(cell)) invalid("The amount is not a number.", 'Write it like "1.5".');
    if (/\de[-+]?\d/i.test(cell)) {
      const problem = "The amount is in scientific notation, in which a spreadsheet drops digits.";
      invalid(problem, "Format the column as a number with all its decimals, and save it again.");
    }
    const mark = EITHER_WAY.exec(cell)?.[1];
    if (mark === "." && pointMayGroup) {
      const problem = `The amount "${cell}" is ambiguous in this list: the point may mark thousands or decimals.`;
      invalid(problem, "Write it without a thousands mark, or with four decimals.");
    }
    return parseAmount(mark === "," && commaIsDecimal ? cell.replace(",", ".") : cell);
  };
}
