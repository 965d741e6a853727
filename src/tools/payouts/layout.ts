import { invalid } from "./bad-rows.ts";
import { isForeignUnit, isRecipient, isUnit, resemblesAmount, resemblesRecipient } from "./cells.ts";
import { isPlain, means, unitIn } from "./headings.ts";
import { namedLines } from "./lines.ts";
import type { Row } from "./table.ts";

const SAMPLE_ROWS = 200;
const NAME_THE_COLUMNS = 'Head the two columns to use "address" and "amount", and no others so.';

/** Where things are in a table. Columns count from 0. */
export interface Layout {
  header?: Row;
  /** Everything below the header, or the whole table. */
  body: Row[];
  recipient: number;
  amount: number;
  /** Columns that say which token a row is in. */
  tokens: number[];
  warnings: string[];
}

interface Column {
  index: number;
  heading?: string;
  /** The filled cells of the rows that have a recipient. */
  cells: string[];
}

const isPayment = ({ cells }: Row): boolean => cells.some(resemblesRecipient) && cells.some(resemblesAmount);
const mostly = ({ cells }: Column, test: (cell: string) => boolean): boolean =>
  cells.filter(test).length * 2 >= Math.max(1, cells.length);

/** The last row of words above the first payment, and one with a word that we know if there is any. */
function findHeader(rows: Row[]): Row | undefined {
  const firstPayment = rows.findIndex(isPayment);
  const candidates = rows
    .slice(0, firstPayment < 0 ? SAMPLE_ROWS : firstPayment)
    .filter(({ cells }) => cells.filter(Boolean).length > 1)
    .filter(({ cells }) => !cells.some(resemblesRecipient));
  const named = candidates.findLast(({ cells }) =>
    (["recipient", "amount"] as const).every((meaning) => cells.some((cell) => means(cell, meaning))),
  );
  if (named) return named;
  // A row with a number in it may be a payment to a mistyped address, and so may any row above it.
  const firstNumber = rows.find(({ cells }) => cells.some(resemblesAmount))?.line ?? Number.POSITIVE_INFINITY;
  const wordy = candidates.filter(({ cells }) => !cells.some(resemblesAmount));
  return (
    wordy.findLast(({ cells }) => cells.some((cell) => means(cell, "recipient") || means(cell, "amount"))) ??
    wordy.findLast(({ line }) => line < firstNumber)
  );
}

function columnsOf(body: Row[], header: Row | undefined): Column[] {
  const rows = body.filter(({ cells }) => cells.some(resemblesRecipient));
  const width = Math.max(header?.cells.length ?? 0, ...rows.map(({ cells }) => cells.length));
  return Array.from({ length: width }, (_, index) => ({
    index,
    heading: header?.cells[index],
    cells: rows.flatMap(({ cells }) => cells[index] || []),
  }));
}

/** The one column in the first group that has any. */
function choose(what: string, remedy: string, ...groups: Column[][]): Column {
  const [only, ...others] = groups.find((group) => group.length > 0) ?? [];
  if (!only) invalid(`The list has no column of ${what}s.`, remedy);
  if (others.length === 0) return only;
  const numbers = [only, ...others].slice(0, 6).map(({ index }) => index + 1);
  return invalid(`The list is ambiguous: columns ${numbers.join(" and ")} could each be the ${what}.`, remedy);
}

function recipientColumn(columns: Column[]): Column {
  const open = columns.filter(({ heading }) => !means(heading, "sender") && !means(heading, "token"));
  const filled = open.filter(({ cells }) => cells.some(isRecipient));
  const named = (group: Column[]): Column[] => group.filter(({ heading }) => means(heading, "recipient"));
  const damaged = open.filter((column) => mostly(column, resemblesRecipient));
  const remedy = `Give each row a Solana address and an amount. ${NAME_THE_COLUMNS}`;
  return choose("recipient", remedy, named(filled), named(damaged), filled, named(open), damaged);
}

const namesMoney = ({ heading }: Column): boolean =>
  means(heading, "amount") || means(heading, "figure") || unitIn(heading) !== undefined;

/** Among several columns of numbers, only a plain heading decides. */
function amountColumn(columns: Column[], hasHeader: boolean): Column {
  const isNamed = ({ heading }: Column): boolean => means(heading, "amount");
  const candidates = columns.filter(
    (column) => isNamed(column) || (mostly(column, resemblesAmount) && !means(column.heading, "counter")),
  );
  const money = candidates.filter((column) => namesMoney(column) && !isForeignUnit(unitIn(column.heading) ?? ""));
  const plain = money.filter(({ heading }) => isPlain(heading));
  const isOutright = (column: Column): boolean => isNamed(column) && !means(column.heading, "figure");
  // "Amount" beside "SOL" may be dollars and what they came to.
  const rivals = plain.some(isOutright) ? money.filter((column) => isNamed(column) || unitIn(column.heading)) : money;
  const remedy = hasHeader
    ? NAME_THE_COLUMNS
    : `If a comma inside an amount split it, write it like 1500.25. Otherwise add a header. ${NAME_THE_COLUMNS}`;
  return choose("amount", remedy, plain.length > 0 ? rivals : [], candidates);
}

/** Where the real amounts cannot be read as numbers, the rows' own numbers are the only ones left. */
function assertNotRowNumbers(amount: Column, recipient: Column, unused: Column[]): void {
  const { cells, index } = amount;
  const countsUp = cells.length > 1 && cells.every((cell, row) => Number(cell) === Number(cells[0]) + row);
  if (countsUp && index < recipient.index && unused.length > 0 && !namesMoney(amount))
    invalid(`Column ${index + 1} seems to number the rows, and no other holds amounts.`, NAME_THE_COLUMNS);
}

/** By its heading, by holding nothing but currencies, or by being one ticker beside every unheaded amount. */
function namesToken(column: Column, amount: Column): boolean {
  const { heading, cells, index } = column;
  if (means(heading, "token") && !mostly(column, resemblesAmount)) return true;
  const isTicker = (cell: string): boolean => /^\$?[A-Z][A-Z\d]{1,9}$/.test(cell) && cell === cells[0];
  if (!heading && index === amount.index + 1 && cells.every(isTicker)) return true;
  return mostly(column, isUnit);
}

function* cautions(amount: Column, unused: Column[]): Generator<string> {
  if (amount.heading && !means(amount.heading, "amount") && !unitIn(amount.heading))
    yield `No column is headed "amount", so the amounts are taken from column ${amount.index + 1}.`;
  for (const { heading, index } of unused.filter(({ cells }) => cells.length > 0).slice(0, 20)) {
    if (means(heading, "memo"))
      yield `The memos in column ${index + 1} are not sent. Use transfer where one is needed.`;
    else if (means(heading, "status"))
      yield `Column ${index + 1} looks like a status, and is not read: every row counts.`;
  }
}

export function findLayout(rows: Row[]): Layout {
  const header = findHeader(rows);
  const body = rows.filter(({ line }) => line > (header?.line ?? 0));
  if (body.length === 0) invalid("The list has no rows to pay.", "Give each row a Solana address and an amount.");
  const columns = columnsOf(body, header);
  const recipient = recipientColumn(columns);
  const amount = amountColumn(
    columns.filter((column) => column !== recipient),
    header !== undefined,
  );
  const unused = columns.filter((column) => column !== recipient && column !== amount);
  assertNotRowNumbers(amount, recipient, unused);
  const above = rows.slice(0, -body.length).filter(({ cells }) => cells.some(resemblesRecipient));
  return {
    header,
    body,
    recipient: recipient.index,
    amount: amount.index,
    tokens: unused.filter((column) => namesToken(column, amount)).map(({ index }) => index),
    warnings: [
      ...(above.length > 0 ? [`Above the header, and not paid: ${namedLines(above)}.`] : []),
      ...cautions(amount, unused),
    ],
  };
}
