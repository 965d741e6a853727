import { posix } from "node:path";
import { PurserError } from "../../../core/errors.ts";
import { quoteStranger } from "../../../core/untrusted.ts";
import { invalid } from "../bad-rows.ts";
import { resemblesPayment } from "../cells.ts";
import { MOST_RECORDS, type Table, tooManyColumns, tooManyRows } from "../table.ts";
import { openParts, type ReadPart } from "./workbook-parts.ts";
import { type Book, readSheet, textOf } from "./workbook-sheet.ts";
import { readStyles } from "./workbook-styles.ts";

// Read from the XML, because readers of whole sheets drop what decides a payment: hidden rows, errors, stored digits.

interface Sheet {
  name: string;
  path?: string;
}

interface Link {
  id?: string;
  kind: string;
  path: string;
}

async function linksOf(readPart: ReadPart, part: string): Promise<Link[]> {
  const [folder, links]: [string, Link[]] = [posix.dirname(part), []];
  await readPart(posix.join(folder, "_rels", `${posix.basename(part)}.rels`), {
    open(name, attribute) {
      if (name !== "Relationship") return;
      const path = posix.resolve("/", folder, attribute("Target") ?? "").slice(1);
      links.push({ id: attribute("Id"), kind: posix.basename(attribute("Type") ?? ""), path });
    },
  });
  return links;
}

const pathOf = (links: Link[], wanted: string): string | undefined => links.find(({ kind }) => kind === wanted)?.path;

async function openBook(bytes: Buffer): Promise<{ book: Book; sheets: Sheet[] }> {
  const readPart = await openParts(bytes);
  const main = pathOf(await linksOf(readPart, ""), "officeDocument") ?? "xl/workbook.xml";
  const links = await linksOf(readPart, main);
  const paths = new Map(links.map(({ id, path }) => [id, path]));
  const [sheets, strings]: [Sheet[], string[]] = [[], []];
  let epochMs = Date.UTC(1899, 11, 30);
  await readPart(main, {
    open(name, attribute) {
      if (name === "sheet") sheets.push({ name: attribute("name") ?? "", path: paths.get(attribute("id")) });
      if (name === "workbookPr" && /^(?:1|true)$/.test(attribute("date1904") ?? "")) epochMs = Date.UTC(1904, 0, 1);
    },
  });
  if (sheets.length === 0) unreadable();
  await readPart(
    pathOf(links, "sharedStrings"),
    textOf("si", (text) => strings.push(text)),
  );
  return { sheets, book: { readPart, strings, epochMs, styles: await readStyles(readPart, pathOf(links, "styles")) } };
}

function unreadable(): never {
  invalid("The file is not an .xlsx workbook, or is damaged.", 'Save it again as .xlsx or as "CSV UTF-8".');
}

function namesOf(sheets: Sheet[]): string {
  const names = sheets.slice(0, 12).map(({ name }) => quoteStranger(name, 31));
  return names.join(", ") + (sheets.length > names.length ? ` and ${sheets.length - names.length} more` : "");
}

function findSheet(sheets: Sheet[], wanted: string): Sheet {
  const named = sheets.find(({ name }) => name.trim().toLowerCase() === wanted.toLowerCase());
  return (
    named ??
    sheets[Number(wanted) - 1] ??
    invalid(`The workbook has no such sheet. It has ${namesOf(sheets)}.`, "Give one of those as sheet.")
  );
}

async function readList(bytes: Buffer, wanted: string | undefined): Promise<Table> {
  const { book, sheets } = await openBook(bytes);
  const candidates = wanted === undefined ? sheets : [findSheet(sheets, wanted)];
  const lists: Sheet[] = [];
  let first: Awaited<ReturnType<typeof readSheet>> | undefined;
  for (const sheet of candidates) {
    const read = await readSheet(book, sheet.path);
    if (candidates.length > 1 && !read.rows.some(resemblesPayment)) continue;
    lists.push(sheet);
    first ??= read;
  }
  if (!first) invalid(`No sheet has addresses with amounts: ${namesOf(sheets)}.`, "Name the one to read with sheet.");
  if (lists.length > 1) invalid(`Several sheets hold lists: ${namesOf(lists)}.`, "Name the one to pay with sheet.");
  if (first.rows.length >= MOST_RECORDS) tooManyRows();
  if (first.isCut) tooManyColumns();
  return { rows: first.rows };
}

/** The named sheet of an `.xlsx` file, or its only one that holds a list. */
export function readWorkbook(bytes: Buffer, sheet: string | undefined): Promise<Table> {
  return readList(bytes, sheet).catch((error: unknown) => {
    if (error instanceof PurserError) throw error;
    return unreadable();
  });
}
