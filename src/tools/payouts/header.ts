import { resemblesAmount, resemblesPayment, resemblesRecipient } from "./cells.ts";
import { isHeaded, type ListChoices } from "./choices.ts";
import { means } from "./headings.ts";
import type { Row } from "./table.ts";

const SAMPLE_ROWS = 200;

/** Whether a row heads both a column of recipients and one of amounts. */
export const isFullHeader = ({ cells }: Row): boolean =>
  cells.filter(Boolean).length > 1 &&
  (["recipient", "amount"] as const).every((meaning) => cells.some((cell) => means(cell, meaning)));

/** The last row of words above the first payment, and one with a word that we know if there is any. */
export function findHeader(rows: Row[], { addressColumn, amountColumn }: ListChoices): Row | undefined {
  const firstPayment = rows.findIndex(resemblesPayment);
  const wordsAbove = (end: number): Row[] =>
    rows.slice(0, end).filter(({ cells }) => cells.filter(Boolean).length > 1 && !cells.some(resemblesRecipient));
  const candidates = wordsAbove(firstPayment < 0 ? SAMPLE_ROWS : firstPayment);
  const given = [addressColumn, amountColumn].flatMap((name) => (name && !/^\d+$/.test(name) ? name : []));
  const named =
    candidates.findLast(({ cells }) => given.some((name) => cells.some((cell) => isHeaded(cell, name)))) ??
    candidates.findLast(isFullHeader);
  if (named) return named;
  // A row with a number in it may be a payment to a mistyped address, and so may any row above it.
  const firstNumber = rows.find(({ cells }) => cells.some(resemblesAmount))?.line ?? Number.POSITIVE_INFINITY;
  const wordy = candidates.filter(({ cells }) => !cells.some(resemblesAmount));
  return (
    wordy.findLast(({ cells }) => cells.some((cell) => means(cell, "recipient", "amount"))) ??
    wordy.findLast(({ line }) => line < firstNumber)
  );
}
