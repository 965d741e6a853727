import { amountReader } from "./amount-column.ts";
import { BadRows, invalid } from "./bad-rows.ts";
import { isForeignUnit, isRecipient, resemblesAmount, resemblesPayment, resemblesRecipient } from "./cells.ts";
import { isHeaded } from "./choices.ts";
import { isFullHeader } from "./header.ts";
import { means, unitOfAmounts } from "./headings.ts";
import type { Layout } from "./layout.ts";
import { assertNoObjection, type Mention, unitsIn } from "./notes.ts";
import { isZero, type Payout, payoutOf, type RowFormat, withoutIgnored } from "./payment-row.ts";
import type { Row } from "./table.ts";
import { isTotalLabel, mentionsTotal, RunningTotal } from "./totals.ts";

function totalWithAddress(): never {
  invalid("The row is labelled as a total, and has an address.", "To pay it, put the label in ignoreColumns.");
}

/** Reads a table's lines in order. Each is paid, filed under a reason not to pay it, or added to `bad`. */
export class ListReader {
  readonly bad = new BadRows();
  readonly payouts: Payout[] = [];
  readonly mentions: Mention[] = [];
  readonly unpaid = { above: [] as Row[], totals: [] as Row[], zeros: [] as Row[], notes: [] as Row[] };
  private readonly format: RowFormat;
  private readonly body: Row[];
  private readonly sums = new RunningTotal();
  /** A total below this line may count payments that were left out. */
  private readonly firstLeftOut: number;

  constructor(body: Row[], layout: Layout, separator: string | undefined, leftOut: Row[]) {
    const payments = body.filter(({ cells }) => cells.some(resemblesRecipient));
    const isRagged = new Set([layout.header ?? [], payments].flat().map(({ cells }) => cells.length)).size > 1;
    const readAmount = amountReader(payments, leftOut.filter(resemblesPayment), layout.amount, separator);
    this.format = { ...layout, separator, isRagged, readAmount };
    this.body = body;
    this.firstLeftOut = Math.min(...leftOut.filter(resemblesPayment).map(({ line }) => line));
  }

  read(titles: Row[]): void {
    for (const row of titles) this.attempt(row, () => this.takeTitle(row));
    for (const row of this.body) this.attempt(row, () => this.take(row));
  }

  private attempt(row: Row, take: () => void): void {
    try {
      take();
    } catch (error) {
      this.bad.add(row.line, error);
    }
  }

  private get hasBegun(): boolean {
    return this.payouts.length > 0 || this.unpaid.zeros.length > 0 || !this.bad.isEmpty;
  }

  private takeTitle(row: Row): void {
    if (row.cells.some(resemblesRecipient)) this.unpaid.above.push(row);
    this.heed(row);
  }

  private take(row: Row): void {
    const { header, recipient, amount } = this.format;
    const { cells, line } = row;
    const [to = "", written = ""] = [cells[recipient], cells[amount]];
    const unit = header && !this.hasBegun ? unitOfAmounts(cells, amount) : undefined;
    if (cells.some(resemblesRecipient)) this.pay(row);
    else if (header?.cells.every((heading, index) => isHeaded(heading, cells[index] ?? ""))) return;
    else if (this.isTotal(row)) this.checkTotal(row);
    else if (this.hasBegun && (isFullHeader(row) || (means(to, "recipient") && written && !resemblesAmount(written))))
      invalid("A second list starts here, with other headings.", "Pay each list in a call of its own.");
    else if (resemblesAmount(written) || (to && written)) this.pay(row);
    else if (unit) this.mentions.push({ line, units: [unit] });
    else {
      this.heed(row);
      if (header || this.hasBegun) this.unpaid.notes.push(row);
    }
  }

  /** Checks a title or note, and keeps what it says of the token. */
  private heed(row: Row): void {
    assertNoObjection(row);
    const hasToken = this.mentions.some(({ units }) => !units.every(isForeignUnit));
    const units = unitsIn(row, !this.hasBegun ? "nothing" : hasToken ? "token" : "payments");
    if (units.length === 0) return;
    const previous = this.mentions.at(-1);
    if (previous && previous.line < (this.payouts.at(-1)?.line ?? 0)) previous.blockEnd = row.line - 1;
    this.mentions.push({ line: row.line, units, blockEnd: this.hasBegun ? this.body.at(-1)?.line : undefined });
  }

  private pay(row: Row): void {
    const { format, sums } = this;
    if (isZero(row, format)) {
      this.unpaid.zeros.push(row);
      return;
    }
    const labels = withoutIgnored(row, format).filter((cell) => !isRecipient(cell));
    if (labels.some(isTotalLabel) && row.cells.some(resemblesRecipient)) totalWithAddress();
    const payout = payoutOf(row, format);
    if (labels.some(mentionsTotal) && sums.is(payout.amount.text)) totalWithAddress();
    this.payouts.push(payout);
    sums.add(payout.amount.text);
  }

  /** Labelled so, or a lone number that ends the list and equals its sum. */
  private isTotal(row: Row): boolean {
    const filled = row.cells.filter(Boolean);
    if (filled.some(mentionsTotal)) return this.hasBegun;
    const isLoneNumber = filled.length === 1 && resemblesAmount(row.cells[this.format.amount] ?? "");
    return isLoneNumber && row === this.body.at(-1) && this.payouts.length > 1 && this.addsUpTo(row);
  }

  private addsUpTo(row: Row): boolean {
    const { text } = this.format.readAmount(row);
    return row.numbers?.includes(this.format.amount) ? this.sums.isAbout(text) : this.sums.is(text);
  }

  private checkTotal(row: Row): void {
    const isComparable = this.bad.isEmpty && row.line < this.firstLeftOut && !isZero(row, this.format);
    if (isComparable && resemblesAmount(row.cells[this.format.amount] ?? "") && !this.addsUpTo(row)) {
      const problem = `This total is not the sum of the rows above it, which is ${this.sums.all}.`;
      invalid(problem, "Look for a missing row, or amounts that were rounded when the list was saved.");
    }
    this.unpaid.totals.push(row);
    this.sums.endSection();
  }
}
