import { invalid } from "./bad-rows.ts";
import { isForeignUnit, isRecipient, isUnit, resemblesAmount, resemblesRecipient } from "./cells.ts";
import { columnsNamed, type ListChoices } from "./choices.ts";
import { isPlain, means, unitIn } from "./headings.ts";
import { type CellCheck, type Column, checkOf, nameOf } from "./other-columns.ts";
import type { Row } from "./table.ts";
import { isTotalLabel } from "./totals.ts";

const NAME_THE_AMOUNT = "Name the column to pay with amountColumn, by its heading or number.";

/** What each column of a table is. Columns count from 0. */
export interface Layout {
  header?: Row;
  recipient: number;
  amount: number;
  /** Columns that say which token a row is in. */
  tokens: number[];
  ignored: Set<number>;
  /** Every other column that has anything in it. */
  others: { column: Column; check?: CellCheck }[];
  warnings: string[];
}

const mostly = ({ cells }: Column, test: (cell: string) => boolean): boolean =>
  cells.filter(test).length * 2 >= Math.max(1, cells.length);

function columnsOf(payments: Row[], header: Row | undefined): Column[] {
  const width = Math.max(header?.cells.length ?? 0, ...payments.map(({ cells }) => cells.length));
  return Array.from({ length: width }, (_, index) => ({
    index,
    heading: header?.cells[index],
    cells: payments.flatMap(({ cells }) => cells[index] || []),
  }));
}

/** The one column in the first group that has any. */
function choose(what: string, remedy: string, ...groups: Column[][]): Column {
  const [only, ...others] = groups.find((group) => group.length > 0) ?? [];
  if (!only) invalid(`The list has no column of ${what}s.`, remedy);
  if (others.length === 0) return only;
  const rivals = [only, ...others].slice(0, 6);
  const numbers = rivals.map(({ index }) => index + 1).join(" and ");
  const seen = rivals.every(({ heading, cells }) => heading && cells.length > 0) ? rivals.map(nameOf).join(", ") : "";
  return invalid(`The list is ambiguous: columns ${numbers} could each be the ${what}${seen && ` (${seen})`}.`, remedy);
}

function recipientColumn(columns: Column[]): Column {
  const open = columns.filter(({ heading }) => !means(heading, "sender", "token"));
  const filled = open.filter(({ cells }) => cells.some(isRecipient));
  const named = (group: Column[]): Column[] => group.filter(({ heading }) => means(heading, "recipient"));
  const damaged = open.filter((column) => mostly(column, resemblesRecipient));
  const remedy = "Give each row a Solana address and an amount, and name the column to pay with addressColumn.";
  return choose("recipient", remedy, named(filled), named(damaged), filled, named(open), damaged);
}

const namesMoney = ({ heading }: Column): boolean => means(heading, "amount", "figure") || !!unitIn(heading);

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
    ? NAME_THE_AMOUNT
    : `If a comma inside an amount split it, write it like 1500.25. ${NAME_THE_AMOUNT}`;
  return choose("amount", remedy, plain.length > 0 ? rivals : [], candidates);
}

/** The only column of numbers may still be something else: the rows' own numbers, or what was paid before. */
function assertIsAmount(amount: Column, recipient: Column, unused: Column[]): void {
  const { cells, index, heading } = amount;
  const countsUp = cells.length > 1 && cells.every((cell, row) => Number(cell) === Number(cells[0]) + row);
  if (countsUp && index < recipient.index && unused.length > 0 && !namesMoney(amount))
    invalid(`Column ${index + 1} seems to number the rows, and no other holds amounts.`, NAME_THE_AMOUNT);
  if (means(heading, "done", "timing") && !/\bto be\b/i.test(heading ?? ""))
    invalid(`Column ${nameOf(amount)} holds the only amounts, and they may not be due now.`, NAME_THE_AMOUNT);
}

/** By its heading, by holding nothing but currencies, or by being one ticker beside every unheaded amount. */
function namesToken(column: Column, amount: Column): boolean {
  const { heading, cells, index } = column;
  if (means(heading, "label") && /account|\bata\b/i.test(heading ?? "")) return false;
  // In the lists of other payout tools, an empty mint means the native coin.
  if (cells.length === 0) return means(heading, "token") && /address|mint/i.test(heading ?? "");
  if (means(heading, "token") && !mostly(column, resemblesAmount)) return true;
  const isTicker = (cell: string): boolean => /^\$?[A-Z][A-Z\d]{1,9}$/.test(cell) && cell === cells[0];
  if (!heading && index === amount.index + 1 && cells.every(isTicker)) return true;
  return mostly(column, isUnit);
}

function* cautions(amount: Column, isChosen: boolean, others: Column[]): Generator<string> {
  if (!isChosen && amount.heading && !means(amount.heading, "amount") && !unitIn(amount.heading))
    yield `No column is headed "amount", so the amounts are taken from column ${amount.index + 1}.`;
  for (const { index } of others.filter(({ heading }) => means(heading, "memo")).slice(0, 20))
    yield `The memos in column ${index + 1} are not sent. Use transfer where one is needed.`;
}

/** A header that was skipped chooses no column, but still says which of the others can stop a row. */
export function findLayout(body: Row[], header: Row | undefined, choices: ListChoices, skippedHeader?: Row): Layout {
  const addressed = body.filter(({ cells }) => cells.some(resemblesRecipient));
  // A total's label may have pushed its cells out of their columns.
  const width = addressed[0]?.cells.length;
  const payments = addressed.filter(({ cells }) => cells.length === width || !isTotalLabel(cells[0] ?? ""));
  const all = columnsOf(payments, header);
  const headings = all.map(({ heading }) => heading ?? "");
  const ignored = new Set(choices.ignoreColumns?.flatMap((name) => columnsNamed("ignoreColumns", name, headings)));

  function chosen(argument: "addressColumn" | "amountColumn"): Column | undefined {
    const name = choices[argument];
    const [index = -1, twin] = name === undefined ? [] : columnsNamed(argument, name, headings);
    if (twin !== undefined) invalid(`${argument}: several columns have that heading.`, "Give the column's number.");
    if (ignored.has(index)) invalid(`${argument} is also in ignoreColumns.`, "Take it out of one of them.");
    return all[index];
  }

  const [givenRecipient, givenAmount] = [chosen("addressColumn"), chosen("amountColumn")];
  const without = (...used: (Column | undefined)[]): Column[] =>
    all.filter((column) => !ignored.has(column.index) && !used.includes(column));
  const recipient = givenRecipient ?? recipientColumn(without(givenAmount));
  const amount = givenAmount ?? amountColumn(without(recipient), header !== undefined);
  const unused = without(recipient, amount);
  if (!givenAmount) assertIsAmount(amount, recipient, unused);

  // Naming a column settles its rivals too.
  const isRival = (column: Column): boolean =>
    !!column.heading &&
    ((!!givenRecipient && mostly(column, isRecipient)) ||
      (!!givenAmount &&
        mostly(column, resemblesAmount) &&
        !means(column.heading, "done", "timing", "permit", "status", "decimals", "network")));
  const tokens = unused.filter((column) => namesToken(column, amount));
  const others = unused
    .filter((column) => column.cells.length > 0 && !tokens.includes(column))
    .map((column) => ({ ...column, heading: column.heading ?? skippedHeader?.cells[column.index] }))
    .filter((column) => !isRival(column));
  return {
    header,
    recipient: recipient.index,
    amount: amount.index,
    tokens: tokens.map(({ index }) => index),
    ignored,
    others: others.map((column) => ({ column, check: checkOf(column, amount, payments.length) })),
    warnings: [...cautions(amount, !!givenAmount, others)],
  };
}
