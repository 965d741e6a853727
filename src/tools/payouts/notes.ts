import { isAddress } from "../../core/address.ts";
import { invalid } from "./bad-rows.ts";
import { isForeignUnit, resemblesRecipient } from "./cells.ts";
import { isEverydayWord, means, scaleIn, symbolsIn } from "./headings.ts";
import { objectionIn } from "./remarks.ts";
import type { Row } from "./table.ts";

// Lines that are not payments: titles, notes and comments.

/** A title or note that names what is paid. */
export interface Mention {
  line: number;
  units: string[];
  /** Where the block that it heads ends, if the list has several. */
  blockEnd?: number;
}

const TICKER = /(?:\$|\b(?:[Ii]n|[Tt]oken|[Cc]urrency):? \(?)([A-Z][A-Z\d]{2,9})\b/g;
const TICKER_FIRST = /^\W*([A-Z][A-Z\d]{2,9})\b/g;

/** `isNextBlock`: an earlier title named a token, so a first word in capitals is probably another. */
export function unitsIn({ cells }: Row, isNextBlock: boolean): string[] {
  const text = cells.join(" ").slice(0, 500);
  const words = [...text.matchAll(TICKER), ...(isNextBlock ? text.matchAll(TICKER_FIRST) : [])];
  const tickers = words.flatMap(([, word = ""]) => (isForeignUnit(word) || !isEverydayWord(word) ? word : []));
  const mints = means(text.replace(/\w{32,}/g, ""), "token") ? text.split(/\W+/).filter(isAddress) : [];
  const scale = /\bin\b|\(/i.test(text) ? scaleIn(text) : undefined;
  return scale ? [scale] : [...symbolsIn(text), ...tickers, ...mints];
}

/** A title or note may speak for the rows around it. */
export function assertNoObjection({ cells }: Row): void {
  const objection = cells.map(objectionIn).find(Boolean);
  if (objection)
    invalid(`This line ${objection}, which may apply to other rows.`, "Leave it out, with any rows that it means.");
}

/** A payment that was commented out: `# left`, `// A`. `#1` is a rank, and `#design` may be a channel. */
export function isCommentedOut({ cells }: Row, header: Row | undefined): boolean {
  const [, gap, rest] = /^(?:#+|\/\/+)(\s*)(.*)/s.exec(cells[0] ?? "") ?? [];
  if (rest === undefined || !cells.some(resemblesRecipient)) return false;
  if (rest === "") return !means(header?.cells[0], "note");
  return resemblesRecipient(rest) || (gap !== "" && /^\p{L}{3}/u.test(rest));
}

export const mayBeCommentedOut = (cells: string[]): boolean => /^(?:#+\p{L}{3}|\/\/|--\s)/u.test(cells[0] ?? "");
