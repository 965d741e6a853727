import { PurserError } from "../../core/errors.ts";
import { askExactly } from "../ask.ts";

export interface Question<T> {
  text: string;
  /** What a flag has answered. */
  given?: string;
  /** What Enter means. */
  suggested: string;
  /** The answer where nobody can be asked. Default: the suggested one. */
  unasked?: string;
  /** Throws a `PurserError` for a bad answer. */
  parse(answer: string): T;
}

export type Answer = <T>(question: Question<T>) => Promise<T>;

export const fromFlags: Answer = async ({ given, unasked, suggested, parse }) => parse(given ?? unasked ?? suggested);

/** Asks until the answer is a good one. */
export const fromTerminal: Answer = async ({ text, given, suggested, parse }) => {
  if (given !== undefined) return parse(given);
  for (;;) {
    const typed = await askExactly(`${text}${suggested ? ` [${suggested}]` : ""}: `);
    if (typed === undefined) throw new PurserError("CANCELLED", "The set-up was left.", "Run purser setup again.");
    try {
      return parse(typed || suggested);
    } catch (error) {
      if (!(error instanceof PurserError)) throw error;
      console.log(`${error.message} ${error.remedy}`);
    }
  }
};
