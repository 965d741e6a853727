import type { CsvError, Options } from "csv-parse/sync";
import type { AddressBook } from "../../../core/address-book.ts";
import { invalid } from "../bad-rows.ts";
import { isRecipient } from "../cells.ts";
import { hasContent, MOST_COLUMNS, MOST_RECORDS, type Row, type Table, tooManyRows } from "../table.ts";

/** Where two fit equally, the one less likely to be part of a value wins. */
const SEPARATORS = ["\t", ";", "|", ",", " "];
const SAMPLE = { characters: 64_000, records: 100 };

async function split(text: string, separator: string, options: Options): Promise<Row[]> {
  const { parse } = await import("csv-parse/sync");
  const rows: Row[] = [];
  parse(text, {
    delimiter: separator,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    trim: true,
    ignore_last_delimiters: MOST_COLUMNS,
    ...options,
    on_record(record: string[], { lines }) {
      const cells = record.map((cell) => cell.trim()).filter((cell) => cell || separator !== " ");
      rows.push({ line: lines - record.join("").split("\n").length + 1, cells });
      return null;
    },
  });
  return rows;
}

/** The separator under which most rows have a recipient in a cell of its own. */
async function findSeparator(text: string, book?: AddressBook): Promise<string> {
  const sample = text.slice(0, SAMPLE.characters);
  let best = { separator: ",", fits: 0 };
  for (const separator of SEPARATORS.filter((each) => sample.includes(each))) {
    const rows = await split(sample, separator, { to: SAMPLE.records, skip_records_with_error: true });
    const fits = rows.filter(
      ({ cells }) => cells.length > 1 && cells.some((cell) => isRecipient(cell) || book?.find(cell)),
    ).length;
    if (fits > best.fits) best = { separator, fits };
  }
  return best.separator;
}

/** CSV and its relatives. */
export async function readDelimited(written: string, book?: AddressBook): Promise<Table> {
  // Lines of separators alone are emptied here: a spreadsheet can save a million, and each costs the parser dearly.
  const text = written.replace(/^[,;|\t ]+$/gm, "");
  const separator = await findSeparator(text, book);
  const rows = await split(text, separator, { to: MOST_RECORDS }).catch((error: CsvError) =>
    // The parser's own message quotes the file.
    invalid(
      `A quotation mark is out of place or never closed, at or before line ${error.lines}.`,
      "Close or remove it.",
    ),
  );
  if (rows.length >= MOST_RECORDS) tooManyRows();
  return { separator, rows: rows.filter(hasContent) };
}
