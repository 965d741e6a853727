import { parseAddress } from "../../core/address.ts";
import type { Contact } from "../../core/address-book.ts";
import { nameKey, parseContactName } from "../../core/contact-name.ts";
import { BadRows, invalid } from "./bad-rows.ts";
import { isRecipient, plainText, resemblesRecipient } from "./cells.ts";
import { readTable } from "./formats/index.ts";
import { means } from "./headings.ts";
import type { Row } from "./table.ts";

/** Headings of a column of names, the plainest first. */
const NAME_HEADINGS = [
  /^(?:(?:contact|full|display)[ _]?)?(?:name|nom|nombre|nome|naam|имя|姓名|名前)$/,
  /^(?:contact|label|alias|nickname|payee|recipient|vendor|supplier|company|symbol)(?:[ _]?name)?$/,
];

export interface ContactList {
  contacts: Contact[];
  /** Lines under the header that hold no contact. */
  passedOver: number[];
}

const hasAddress = ({ cells }: Row): boolean => cells.some(resemblesRecipient);

function only(what: string, heading: string, ...groups: number[][]): number {
  const [column, ...others] = groups.find((group) => group.length > 0) ?? [];
  if (column !== undefined && others.length === 0) return column;
  const rivals = [column ?? 0, ...others].map((index) => index + 1).join(" and ");
  const problem =
    column === undefined ? `The list has no column of ${what}.` : `Columns ${rivals} could each hold the ${what}.`;
  invalid(problem, `Put them in one column, headed "${heading}".`);
}

function findColumns(body: Row[], header: Row | undefined): { name: number; address: number } {
  const filled = body.filter(hasAddress);
  const all = [...Array(Math.max(0, ...filled.map(({ cells }) => cells.length))).keys()];
  const holds = (test: (cell: string) => boolean) => (index: number) =>
    filled.some(({ cells }) => test(cells[index] ?? ""));
  const heading = (index: number): string => header?.cells[index] ?? "";
  const addresses = all.filter(holds(isRecipient));
  const address = only(
    "addresses",
    "Address",
    addresses.filter((index) => means(heading(index), "recipient")),
    addresses,
  );
  const others = all.filter((index) => !addresses.includes(index));
  const texts = others.filter(holds((cell) => /\p{L}/u.test(cell)));
  const unexplained = texts.filter((index) => !means(heading(index), "note", "memo"));
  const headed = NAME_HEADINGS.map((words) => others.filter((index) => words.test(plainText(heading(index)))));
  return { address, name: only("names", "Name", ...headed, unexplained) };
}

/** Reads names and addresses from a table as people save it. One refusal names every bad row. */
export async function readContactList(source: string | Buffer): Promise<ContactList> {
  const { rows, header: given } = await readTable(source, undefined);
  const above = rows.slice(0, Math.max(0, rows.findIndex(hasAddress)));
  const isHeader = ({ cells }: Row): boolean =>
    cells.filter(Boolean).length > 1 &&
    cells.some(
      (cell) => means(cell, "recipient", "token") || NAME_HEADINGS.some((words) => words.test(plainText(cell))),
    );
  const header = given ?? above.findLast(isHeader);
  const body = rows.slice(header ? rows.indexOf(header) + 1 : 0);
  const columns = findColumns(body, header);
  const [contacts, bad, passedOver] = [new Map<string, Contact>(), new BadRows(), [] as number[]];
  for (const row of body) {
    const [name = "", address = ""] = [row.cells[columns.name], row.cells[columns.address]];
    const isRepeatedHeader = address === header?.cells[columns.address];
    if (row.setAside || isRepeatedHeader || /^(?:#|\/\/)/.test(row.cells[0] ?? "") || (!address && !hasAddress(row))) {
      passedOver.push(row.line);
      continue;
    }
    try {
      const contact = { address: parseAddress(address), name: parseContactName(name) };
      if ((contacts.get(nameKey(name))?.address ?? contact.address) !== contact.address)
        invalid("An earlier row gives this name another address.", "Keep one of them.");
      contacts.set(nameKey(name), contact);
    } catch (error) {
      bad.add(row.line, error);
    }
  }
  bad.assertNone("Nothing was saved. Correct the file, and import it again.");
  return { contacts: [...contacts.values()], passedOver };
}
