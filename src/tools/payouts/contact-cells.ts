import type { AddressBook } from "../../core/address-book.ts";
import { BadRows } from "./bad-rows.ts";
import { isUnit, resemblesAmount, resemblesRecipient } from "./cells.ts";
import { columnsNamed, type ListChoices } from "./choices.ts";
import { findHeader } from "./header.ts";
import { means } from "./headings.ts";
import type { Row } from "./table.ts";
import { isTotalLabel, mentionsTotal } from "./totals.ts";

/** Enough to correct a list by, and each costs a search of the whole book. */
const MOST_NEAR_MISSES = 20;

const hasAmount = ({ cells }: Row): boolean => cells.some(resemblesAmount);

/** A column of addresses wins over one of names, which is then only a label. */
function recipientColumns(body: Row[], headings: string[], book: AddressBook, choices: ListChoices): number[] {
  if (choices.addressColumn !== undefined) return columnsNamed("addressColumn", choices.addressColumn, headings);
  const ignored = choices.ignoreColumns?.flatMap((name) => columnsNamed("ignoreColumns", name, headings)) ?? [];
  const open = [...headings.keys()].filter(
    (index) => !ignored.includes(index) && !means(headings[index], "sender", "token", "note", "memo"),
  );
  const holding = (test: (cell: string) => unknown): number[] =>
    open.filter((index) => body.some(({ cells }) => test(cells[index] ?? "")));
  const headed = open.filter((index) => means(headings[index], "recipient"));
  const addressed = holding(resemblesRecipient);
  const groups = [
    addressed.filter((index) => headed.includes(index)),
    addressed,
    headed,
    holding((cell) => book.find(cell)),
  ];
  return groups.find((group) => group.length > 0) ?? open.slice(0, 1);
}

/** Puts each contact's address in place of its name, where a list says whom or what to pay. Near misses are refused. */
export function replaceNames(rows: Row[], given: Row | undefined, book: AddressBook, choices: ListChoices): void {
  const firstAmount = rows.findIndex(hasAmount);
  const header = given ?? findHeader(rows.slice(0, Math.max(0, firstAmount)), choices) ?? findHeader(rows, choices);
  const body = rows.slice(header ? rows.indexOf(header) + 1 : 0);
  const width = Math.max(0, ...[header ?? [], body].flat().map(({ cells }) => cells.length));
  const headings = Array.from({ length: width }, (_, index) => header?.cells[index] ?? "");
  const recipients = recipientColumns(body, headings, book, choices);
  const tokens = [...headings.keys()].filter((index) => means(headings[index], "token"));
  const bad = new BadRows();
  let searches = 0;
  for (const row of body) {
    for (const index of [...recipients, ...tokens]) {
      const cell = row.cells[index] ?? "";
      if (isTotalLabel(cell) || isUnit(cell) || cell === headings[index]) continue;
      const contact = book.find(cell);
      if (contact) row.cells[index] = contact.address;
      const isUnknown = !contact && !resemblesRecipient(cell) && !mentionsTotal(cell) && recipients.includes(index);
      try {
        if (isUnknown && hasAmount(row) && searches++ < MOST_NEAR_MISSES) book.resolve(cell);
      } catch (error) {
        bad.add(row.line, error);
      }
    }
  }
  bad.assertNone();
}
