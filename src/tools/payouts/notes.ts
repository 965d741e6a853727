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

const WORD = "([A-Z][A-Z\\d]{2,9})\\b";
const BEFORE =
  /\$|\b(?:[Aa]mounts?|[Vv]alues?|[Pp]a[iy]\w*|[Rr]ewards|[Aa]ll|are) \(?in |\b(?:[Tt]oken|[Cc]urrency):? /;
const TICKER = new RegExp(`(?:${BEFORE.source})${WORD}|\\b${WORD} (?:[Aa]irdrop|[Tt]okens?|[Dd]istribution)`, "g");
const BLOCK_TITLE = new RegExp(`^\\W*${WORD} (?:[Pp]ay|[Rr]eward|[Bb]onus|[Tt]ransfer|[Ll]ist)`, "g");
const FIRST_WORD = new RegExp(`^\\W*${WORD}`, "g");

/** The built-in token that a remark such as `pay in USDC` asks for. */
export function unitsAskedFor(remark: string): string[] {
  return [...remark.slice(0, 500).matchAll(/\b(?:pay|send|in|wants|prefers) (?=\$?(\w+))/gi)].flatMap(([, word = ""]) =>
    symbolsIn(word),
  );
}

/** A first word in capitals is a firm's name at the top. Below other payments it may be the next block's token. */
export function unitsIn({ cells }: Row, follows: "nothing" | "payments" | "token"): string[] {
  const text = cells.join(" ").slice(0, 500);
  const words = [TICKER, ...{ nothing: [], payments: [BLOCK_TITLE], token: [FIRST_WORD] }[follows]]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, first, second]) => first ?? second ?? "");
  const tickers = words.filter((word) => isForeignUnit(word) || !isEverydayWord(word));
  const mints = means(text.replace(/\w{32,}/g, ""), "token") ? text.split(/\W+/).filter(isAddress) : [];
  const scale = /\bin\b|\(|lamport|amount|units?\b/i.test(text) ? scaleIn(text) : undefined;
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
