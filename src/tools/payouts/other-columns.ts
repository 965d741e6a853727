import { quoteStranger } from "../../core/untrusted.ts";
import { isRecipient, resemblesAmount } from "./cells.ts";
import { means } from "./headings.ts";
import { isCleared, isNo, isUnpaid, isYes, objectionIn } from "./remarks.ts";

const DAY_MS = 86_400_000;
/** A plain date this near may only label the period, such as the month's end. */
const LABEL_DAYS = 31;

export interface Column {
  index: number;
  heading?: string;
  /** The filled cells of the rows that have a recipient. */
  cells: string[];
}

/** Why a cell stands in the way of paying its row, if it does. */
export type CellCheck = (cell: string) => string | undefined;

export const nameOf = ({ index, heading }: Omit<Column, "cells">): string =>
  `${index + 1}${heading ? ` ${quoteStranger(heading, 40)}` : ""}`;

/** The earliest day that a date can mean, whichever of day and month comes first. */
function timeOf(cell: string): number | undefined {
  const [, first, second, third] = (/^(\d{1,4})[-./](\d{1,2})[-./](\d{1,4})(?:[T ]|$)/.exec(cell) ?? []).map(Number);
  if (!first || !second || !third) return undefined;
  if (first > 31) return Date.UTC(first, second - 1, third);
  return Date.UTC(third < 100 ? third + 2000 : third, Math.min(first, second) - 1, Math.max(first, second));
}

const isFlag = (cell: string): boolean => isYes(cell) || isNo(cell);
const isBlank = (cell: string): boolean => cell === "" || isNo(cell);

/** A number, date, e-mail address, handle, link, id or full name, whatever its heading. */
const isPlainlyHarmless = (cell: string): boolean =>
  resemblesAmount(cell) ||
  timeOf(cell) !== undefined ||
  (!isRecipient(cell) && /^(?:\S*[@\d]\S*|https?:\S+|\p{Lu}[\p{Ll}.]+(?:[ '’-]\p{Lu}[\p{Ll}.]*)+)$/u.test(cell));

function dateCheck({ heading, cells }: Column, rowCount: number): CellCheck {
  const isPayday = /\b(?:pay|send|transfer|execut|disburs)/i.test(heading ?? "") && !/period/i.test(heading ?? "");
  const mayBeAhead = /due|invoice|period|end|expir|deadline/i.test(heading ?? "") && !isPayday;
  const latest = Date.now() + (isPayday ? 0 : LABEL_DAYS * DAY_MS);
  return (cell) => {
    const time = timeOf(cell);
    if (time === undefined || mayBeAhead) return objectionIn(cell);
    if (time > latest) return "has a date that is still to come";
    return isPayday && cells.length < rowCount ? "has a date that other rows lack" : objectionIn(cell);
  };
}

/** For a heading that says whether, when or where to pay. */
function conditionCheck({ heading, cells }: Column, amount: Column): CellCheck | undefined {
  const unless =
    (passes: (cell: string) => boolean, problem: string): CellCheck =>
    (cell) =>
      passes(cell) ? undefined : (objectionIn(cell) ?? problem);
  if (means(heading, "timing")) return unless(isBlank, "sets a time, and a list is paid at once, unlocked");
  if (means(heading, "note")) return undefined;
  if (means(heading, "done")) return unless((cell) => isBlank(cell) || isUnpaid(cell), "is filled in");
  if (means(heading, "status", "permit")) {
    const isPermit = means(heading, "permit");
    const needsWord = isPermit || cells.some(isCleared);
    const isSignedOff = (cell: string): boolean =>
      timeOf(cell) !== undefined || (/\bby$/i.test(heading ?? "") && !isNo(cell) && !objectionIn(cell));
    const isDue = (cell: string): boolean =>
      isPermit ? isYes(cell) || isSignedOff(cell) : isUnpaid(cell) && !(needsWord && /^pending$/i.test(cell));
    return unless((cell) => (cell ? isCleared(cell) || isDue(cell) : !needsWord), "does not say that it is to be paid");
  }
  if (means(heading, "network")) return unless((cell) => /^(?:$|sol|spl)/i.test(cell), "does not say Solana");
  if (means(heading, "decimals")) return unless(isBlank, "gives decimals, so the amount may be in base units");
  if (means(heading, "adjustment") && !means(amount.heading, "final") && cells.some(resemblesAmount))
    return unless(isBlank, "has a figure that the amount may not include");
  return undefined;
}

/** How to check the cells of a column that is not paid from. Undefined if the column is not understood. */
export function checkOf(column: Column, amount: Column, rowCount: number): CellCheck | undefined {
  const { heading, cells } = column;
  const condition = conditionCheck(column, amount);
  if (condition) return condition;
  const isMarked = cells.every(isFlag) && (cells.some((cell) => !/^\d/.test(cell)) || new Set(cells).size > 1);
  const isLabel = means(heading, "label", "note", "memo", "counter", "sender");
  const isWallet = means(heading, "recipient", "token") && !cells.some(isRecipient);
  const isUnderstood = isLabel || (!isMarked && (!heading || isWallet || cells.every(isPlainlyHarmless)));
  return isUnderstood ? dateCheck(column, rowCount) : undefined;
}
