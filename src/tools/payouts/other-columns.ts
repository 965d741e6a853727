import { now } from "../../core/clock.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { isRecipient, resemblesAmount } from "./cells.ts";
import { means } from "./headings.ts";
import { isCleared, isNo, isUnpaid, isYes, MONTH, objectionIn } from "./remarks.ts";

const DAY_MS = 86_400_000;
/** A plain date this near may only label the period, such as the month's end. */
const LABEL_DAYS = 31;
const WORDED_DATE = new RegExp(`\\b${MONTH}[a-z]*\\b.*\\b\\d{4}$`, "i");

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
  if (cell.length <= 40 && WORDED_DATE.test(cell)) return Date.parse(`${cell} UTC`) || undefined;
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
  (cell.length <= 500 &&
    !isRecipient(cell) &&
    /^(?:\S*[@\d]\S*|https?:\S+|\p{Lu}[\p{Ll}.]+(?:[ '’-]\p{Lu}[\p{Ll}.]*)+)$/u.test(cell));

function dateCheck({ heading, cells }: Column, rowCount: number): CellCheck {
  const mayBeAhead = /due|invoice|period|(?<![a-z])end|expir|deadline/i.test(heading ?? "");
  const isClock = /time|date|start/i.test(heading ?? "");
  const isPayday = /\b(?:pay|send|transfer|execut|disburs)/i.test(heading ?? "") && !mayBeAhead;
  const latest = now() + (isPayday ? 0 : LABEL_DAYS * DAY_MS);
  return (cell) => {
    const isUnixTime = isClock && /^\d{10}(?:\d{3})?$/.test(cell);
    const time = isUnixTime ? Number(cell.slice(0, 10)) * 1000 : timeOf(cell);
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
  // `Tasks completed`, `Days active` and `Paid for` describe the work.
  if (!means(heading, "status") && (means(heading, "note", "tally") || /\bfor$/i.test(heading ?? ""))) return undefined;
  const isPermit =
    means(heading, "permit") || (/^(?:pay|send)\W*$|invoice received/i.test(heading ?? "") && cells.every(isFlag));
  if (means(heading, "done") && !isPermit) return unless((cell) => isBlank(cell) || isUnpaid(cell), "is filled in");
  if (isPermit || means(heading, "status")) {
    const needsWord = isPermit || cells.some(isCleared);
    const isSignedOff = (cell: string): boolean =>
      timeOf(cell) !== undefined || (/\bby$/i.test(heading ?? "") && !isNo(cell) && !objectionIn(cell));
    const isDue = (cell: string): boolean =>
      isPermit ? isYes(cell) || isSignedOff(cell) : isUnpaid(cell) && !(needsWord && /^pending$/i.test(cell));
    return unless((cell) => (cell ? isCleared(cell) || isDue(cell) : !needsWord), "does not say that it is to be paid");
  }
  if (means(heading, "network"))
    return unless((cell) => /^(?:$|sol|spl|mainnet(?:-beta)?$)/i.test(cell), "does not say Solana");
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
  // Under any heading, a column of yes and no answers some question. `NO` and `SI` are countries too.
  const isAnswers = isMarked && cells.some((cell) => /^(?:yes|true|false|[✓✔✅☑❌✗])/iu.test(cell));
  const isUnderstood = isLabel ? !isAnswers : !isMarked && (!heading || isWallet || cells.every(isPlainlyHarmless));
  return isUnderstood ? dateCheck(column, rowCount) : undefined;
}
