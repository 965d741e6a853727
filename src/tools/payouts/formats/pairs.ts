import { isRecipient, isUnit, resemblesAmount, resemblesRecipient } from "../cells.ts";
import { means } from "../headings.ts";
import { hasContent, MOST_RECORDS, type Table } from "../table.ts";

const PAIR = /^(?:(?:[-*•]|\d{1,5}[.)]) )?([^\s,=:→>]+?)(\s*(?:=>|->|[=:→,])\s*|\s+)(\S.*)$/;
const LONGEST_LINE = 300;

interface Pair {
  cells: [string, string];
  separator: string;
}

function pairOf(line: string): Pair | undefined {
  const [, left, between = "", right] = (line.length <= LONGEST_LINE && PAIR.exec(line)) || [];
  if (!left || !right) return undefined;
  return { cells: [left, right], separator: between.trim() || (between.includes("\t") ? "\t" : " ") };
}

/** `A,1,5` and `A 1 500` may be three cells, so they are left to the reader of delimited text. */
function isPayment({ cells: [to, amount], separator }: Pair): boolean {
  const maySplit = /\d\t/.test(amount) || (separator === "," ? amount.includes(",") : / \d/.test(amount));
  // After spaces, a word that is no ticker is a name in a third column.
  const [word] = /[a-z]+$/i.exec(amount) ?? [];
  if (separator === " " && word && word !== word.toUpperCase() && !isUnit(word)) return false;
  return isRecipient(to) && resemblesAmount(amount) && !maySplit;
}

/** A typed list of one recipient and one amount a line, joined in any way: `A=1.5`, `B 2`, `C: 3`. */
export function readPairs(text: string): Table | undefined {
  const lines = text.split("\n", MOST_RECORDS);
  if (lines.length === MOST_RECORDS) return undefined;
  const separators = new Set<string>();
  const rows = [];
  for (const [index, written] of lines.entries()) {
    const line = written.trim();
    const pair = pairOf(line);
    if (pair && isPayment(pair)) separators.add(pair.separator);
    else if (resemblesRecipient(line) && !/^(?:#|\/\/)/.test(line)) return undefined;
    const isSplit = pair && (resemblesAmount(pair.cells[1]) || means(pair.cells[0], "recipient"));
    rows.push({ line: index + 1, cells: isSplit ? pair.cells : [line] });
  }
  const isDelimited = separators.size === 1 && (separators.has(",") || separators.has("\t"));
  if (separators.size === 0 || isDelimited) return undefined;
  const others = rows.filter(({ cells }) => cells.length === 1).map(({ cells }) => cells.join());
  // A header that was not split would go unread.
  return others.some((line) => means(line, "recipient") && means(line, "amount"))
    ? undefined
    : { rows: rows.filter(hasContent) };
}
