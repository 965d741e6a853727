import type { AddressBook } from "../../../core/address-book.ts";
import { decodeText } from "../../../core/text-file.ts";
import { invalid } from "../bad-rows.ts";
import type { Table } from "../table.ts";
import { readDelimited } from "./delimited.ts";
import { readPairs } from "./pairs.ts";

const ZIP = "PK\x03\x04";
const JSON_START = /^(?:\s|\/\/.*\n)*(?:\{\s*["}]|\[\s*[[{"\]])/;

/** Reads text, or a file's bytes, in whichever format its content shows. */
export async function readTable(
  source: string | Buffer,
  sheet: string | undefined,
  book?: AddressBook,
): Promise<Table> {
  if (typeof source !== "string" && source.toString("latin1", 0, ZIP.length) === ZIP)
    return (await import("./workbook.ts")).readWorkbook(source, sheet);
  const written = typeof source === "string" ? source : decodeText(source);
  if (written.includes("\0")) {
    const problem = "The list is not plain text; it may be an old or password-protected workbook.";
    invalid(problem, 'Save it as .xlsx without a password, or as "CSV UTF-8", and give its name as file.');
  }
  const text = written
    .replace(/\r\n?/g, "\n")
    // Web pages and chat apps leave these invisible marks around what is copied from them.
    .replace(/[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060]/g, "")
    .replace(/^```\w*$/gm, "");
  if (JSON_START.test(text.slice(0, 10_000))) return (await import("./json.ts")).readJson(text);
  return readPairs(text) ?? readDelimited(text, book);
}
