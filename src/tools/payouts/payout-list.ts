import { parseAddressOrName } from "../../core/address.ts";
import { type Amount, formatAmount, sum } from "../../core/amounts.ts";
import { amountReader } from "./amount-column.ts";
import { BadRows, invalid } from "./bad-rows.ts";
import { isRecipient, isUnit, resemblesAmount, resemblesRecipient } from "./cells.ts";
import { means, symbolsIn, unitIn } from "./headings.ts";
import { findLayout, type Layout } from "./layout.ts";
import { namedLines } from "./lines.ts";
import { MOST_ROWS, type Row, readTable, tooManyRows } from "./table.ts";

const TOTAL =
  /^(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt\p{L}*|somme|suma|итого|合计|合計)(?!\p{L})/iu;

export interface Payout {
  line: number;
  /** An address, or a name that is still to be resolved. */
  to: string;
  amount: Amount;
  /** What the row and its headings say the amount is in. */
  units: string[];
}

export interface PayoutList {
  payouts: Payout[];
  /** Built-in symbols that its title mentions. */
  titleSymbols: string[];
  warnings: string[];
}

function add(...amounts: string[]): string {
  const parts = amounts.map((amount) => amount.split("."));
  const decimals = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  return formatAmount(
    sum(parts.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(decimals, "0")))),
    decimals,
  );
}

export const totalOf = (payouts: readonly Payout[]): string => add(...payouts.map(({ amount }) => amount.text));

/** Reads the rows below the header one by one. None is passed over in silence if it could be a payment. */
class ListReader {
  private readonly layout: Layout;
  private readonly separator: string;
  private readonly readAmount: (cell: string) => Amount;
  private readonly isRagged: boolean;
  private headingUnit: string | undefined;
  private readonly bad = new BadRows();
  private readonly payouts: Payout[] = [];
  private readonly notes: Row[] = [];
  private readonly totals: Row[] = [];
  /** What the payouts add up to so far: all of them, and those since the last total. */
  private sums = { all: "0", section: "0" };

  constructor(layout: Layout, separator: string) {
    const { body, amount, header } = layout;
    const payments = body.filter(({ cells }) => cells.some(resemblesRecipient));
    this.layout = layout;
    this.separator = separator;
    this.readAmount = amountReader(payments.map(({ cells }) => cells[amount] ?? "").filter(resemblesAmount), separator);
    this.isRagged = new Set([header ?? [], payments].flat().map(({ cells }) => cells.length)).size > 1;
    this.headingUnit = unitIn(header?.cells[amount]);
  }

  read(): Omit<PayoutList, "titleSymbols"> {
    const { payouts, notes, totals, bad, layout } = this;
    for (const row of layout.body) {
      try {
        this.take(row);
      } catch (error) {
        bad.add(row.line, error);
      }
    }
    if (payouts.length > MOST_ROWS) tooManyRows();
    bad.assertNone();
    if (payouts.length === 0) invalid("The list has no rows to pay.", "Give each row a Solana address and an amount.");
    const warnings = [
      ...layout.warnings,
      ...(totals.length > 0 ? [`Read as a total, and not paid: ${namedLines(totals)}.`] : []),
      ...(notes.length > 0 ? [`Passed over, with no address and no amount: ${namedLines(notes)}.`] : []),
    ];
    return { payouts, warnings };
  }

  private take(row: Row): void {
    const { header, recipient, amount } = this.layout;
    const { cells } = row;
    const written = cells[amount] ?? "";
    if (cells.some(resemblesRecipient)) this.pay(row);
    else if (header && cells.join() === header.cells.join()) return;
    else if (this.isTotal(row)) this.checkTotal(row);
    else if (resemblesAmount(written) || (cells[recipient] && written)) this.pay(row);
    else if (this.payouts.length === 0 && unitIn(written)) this.headingUnit ??= unitIn(written);
    else if (header || this.payouts.length > 0) this.notes.push(row);
  }

  private pay(row: Row): void {
    const payout = this.payoutOf(row);
    this.payouts.push(payout);
    this.sums = { all: add(this.sums.all, payout.amount.text), section: add(this.sums.section, payout.amount.text) };
  }

  private payoutOf({ line, cells }: Row): Payout {
    const { recipient, amount: column, tokens, header } = this.layout;
    const [to = "", written = ""] = [cells[recipient], cells[column]];
    if (cells.some((cell) => cell.includes("\n") && resemblesRecipient(cell.slice(cell.indexOf("\n")))))
      invalid("A quoted cell runs on over later rows.", "Close its quotation mark.");
    if (to === "") invalid("The address is missing.", "Give one, or remove the row.");
    if (this.hasSecondPayment(cells)) invalid("The row has a second recipient.", "Give each its own line.");
    if (this.mayBeSplit(cells))
      invalid(
        "A separator may have split the amount in two.",
        "Write it like 1500.25, and give every row the same columns.",
      );
    const [address, amount] = [parseAddressOrName(to), this.readAmount(written)];
    const beside = header?.cells[column + 1] ? [] : cells.slice(column + 1, column + 2).filter(isUnit);
    const units = [amount.unit, this.headingUnit, ...beside, ...tokens.map((index) => cells[index])].flatMap(
      (unit) => unit || [],
    );
    return { line, to: address, amount, units };
  }

  /** Another address that the header does not account for, or one with such a number after it. */
  private hasSecondPayment(cells: string[]): boolean {
    const { recipient, amount, header } = this.layout;
    const isStray = (index: number): boolean => index !== recipient && index !== amount && !header?.cells[index];
    const isBeforeStrayAmount = (index: number): boolean =>
      isStray(index + 1) && resemblesAmount(cells[index + 1] ?? "");
    return cells.some(
      (cell, index) => index !== recipient && (isStray(index) || isBeforeStrayAmount(index)) && isRecipient(cell),
    );
  }

  /** `address,1,500` under `address,amount,note` must not pay 1. A spreadsheet's rows are all as long as its header. */
  private mayBeSplit(cells: string[]): boolean {
    const { amount, header } = this.layout;
    if (this.separator !== "," && this.separator !== " ") return false;
    const isJoinable =
      /^\d[\d.]*$/.test(cells[amount] ?? "") && /^\d[\d.]*(?:\s?[a-z]+)?$/i.test(cells[amount + 1] ?? "");
    const next = header?.cells[amount + 1];
    return isJoinable && (this.isRagged || !next || means(next, "note") || means(next, "memo"));
  }

  /** Labelled so, or a lone number that ends the list and equals its sum. */
  private isTotal(row: Row): boolean {
    const filled = row.cells.filter(Boolean);
    if (filled.some((cell) => TOTAL.test(cell))) return this.payouts.length > 0 || !this.bad.isEmpty;
    const isLoneNumber = filled.length === 1 && resemblesAmount(row.cells[this.layout.amount] ?? "");
    return isLoneNumber && row === this.layout.body.at(-1) && this.payouts.length > 1 && this.addsUpTo(row);
  }

  private addsUpTo({ cells }: Row): boolean {
    const { text } = this.readAmount(cells[this.layout.amount] ?? "");
    return text === this.sums.section || text === this.sums.all;
  }

  private checkTotal(row: Row): void {
    if (this.bad.isEmpty && resemblesAmount(row.cells[this.layout.amount] ?? "") && !this.addsUpTo(row)) {
      const problem = `This total is not the sum of the rows above it, which is ${this.sums.all}.`;
      invalid(problem, "Look for a missing row, or amounts that were rounded when the list was saved.");
    }
    this.totals.push(row);
    this.sums.section = "0";
  }
}

/** Reads a list as people save it. Throws one error that names every bad row. */
export async function readPayoutList(text: string): Promise<PayoutList> {
  const { rows, separator } = await readTable(text);
  const layout = findLayout(rows);
  const list = new ListReader(layout, separator).read();
  const start = (layout.header ?? list.payouts[0])?.line ?? 0;
  const title = rows.filter(({ line }) => line < start).flatMap(({ cells }) => cells);
  return { ...list, titleSymbols: title.flatMap(symbolsIn) };
}
