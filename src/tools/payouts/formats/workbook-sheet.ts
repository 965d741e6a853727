import { resemblesAmount, resemblesRecipient } from "../cells.ts";
import { columnOfLetters } from "../lines.ts";
import { hasContent, LONGEST_CELL, MOST_COLUMNS, MOST_RECORDS, type Row } from "../table.ts";
import { storedNumber } from "./stored-number.ts";
import type { ReadPart, XmlHooks } from "./workbook-parts.ts";
import type { Style } from "./workbook-styles.ts";

const DAY_MS = 86_400_000;

/** What the sheets of a workbook have in common. */
export interface Book {
  readPart: ReadPart;
  strings: string[];
  styles: Style[];
  /** The time that a date counts its days from. */
  epochMs: number;
}

/** Gathers the text of each `element`, without formulas and pronunciation guides. */
export function textOf(element: string, take: (text: string) => void): Required<XmlHooks> {
  let [text, isText, isGuide] = ["", false, false];
  return {
    open(name) {
      if (name === element) text = "";
      isGuide ||= name === "rPh";
      isText = (name === "t" || name === "v") && !isGuide;
    },
    text(piece) {
      if (isText) text += piece;
    },
    close(name) {
      isText = false;
      if (name === "rPh") isGuide = false;
      if (name === element) take(text.replaceAll("_x000D_", "").trim().slice(0, LONGEST_CELL));
    },
  };
}

function putCell(cells: string[], column: number, text: string): void {
  while (cells.length < column) cells.push("");
  cells[column] = text;
}

function numberOf(stored: string, style: Style | undefined, { epochMs }: Book): string {
  if (style?.isDate) return new Date(epochMs + Number(stored) * DAY_MS).toJSON()?.slice(0, 10) ?? "#DATE";
  return style?.unit ? `${storedNumber(stored)} ${style.unit}` : storedNumber(stored);
}

/** Text that is merged over several rows speaks for each. A number or an address is not copied: it would pay twice. */
function spreadMerged(rows: Row[], references: string[]): void {
  const lastLines = new Map<string, number>();
  for (const reference of references) {
    const [, letters, first, last] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(reference) ?? [];
    if (letters && first !== last) lastLines.set(`${first} ${columnOfLetters(letters)}`, Number(last));
  }
  if (lastLines.size === 0) return;
  const open = new Map<number, { text: string; last: number }>();
  for (const { line, cells } of rows) {
    for (const [column, { text, last }] of open) {
      if (line <= last) putCell(cells, column, cells[column] || text);
      else open.delete(column);
    }
    for (const [column, text] of cells.entries()) {
      const last = lastLines.get(`${line} ${column}`);
      if (last && text && !resemblesAmount(text) && !resemblesRecipient(text)) open.set(column, { text, last });
    }
  }
}

/** The rows that have content. `isCut` says that some lay past the limits of a list. */
export async function readSheet(book: Book, path: string | undefined): Promise<{ rows: Row[]; isCut: boolean }> {
  const rows: Row[] = [];
  let row: Row = { line: 0, cells: [] };
  let cell: { column: number; type?: string; style?: Style } = { column: -1 };
  let isCut = false;
  const merged: string[] = [];

  const cells = textOf("c", (stored) => {
    const { column, type = "n", style } = cell;
    let text = type === "s" && stored ? (book.strings[Number(stored)] ?? "") : stored;
    if (text === "") return;
    if (column >= MOST_COLUMNS || rows.length >= MOST_RECORDS) {
      isCut = true;
      return;
    }
    if (type === "b") text = stored === "0" ? "FALSE" : "TRUE";
    if (type === "n") text = numberOf(stored, style, book);
    if (type === "n") row.numbers?.push(column);
    if (style?.isStruck) row.setAside ??= "struck through";
    putCell(row.cells, column, text);
  });

  await book.readPart(path, {
    open(name, attribute) {
      cells.open(name, attribute);
      if (name === "mergeCell") merged.push(attribute("ref") ?? "");
      if (name === "row") {
        const setAside = /^(?:1|true)$/.test(attribute("hidden") ?? "") ? "hidden" : undefined;
        row = { line: Number(attribute("r") ?? row.line + 1), cells: [], numbers: [], setAside };
        cell = { column: -1 };
      } else if (name === "c") {
        const reference = attribute("r");
        const column = reference ? columnOfLetters(reference) : cell.column + 1;
        cell = { column, type: attribute("t"), style: book.styles[Number(attribute("s") ?? 0)] };
      }
    },
    text: cells.text,
    close(name) {
      cells.close(name);
      if (name === "row" && hasContent(row)) rows.push(row);
    },
  });
  spreadMerged(rows, merged);
  return { rows, isCut };
}
