import { isAddress } from "../core/address.ts";
import type { AddressBook } from "../core/address-book.ts";
import { findToken } from "../core/known-tokens.ts";
import { cleanText } from "../core/untrusted.ts";
import { limitKey } from "../owner/policy-words.ts";
import { type PolicyFile, policySchema } from "../spend/policy/schema.ts";
import type { LimitRow, PolicyForm } from "./policy-form.ts";

/** By the id of the field that each belongs to. */
export type FieldErrors = Map<string, string>;

const MOST_PIECES = 10;
const AMOUNT = "Enter a plain number, such as 0.5 or 1500.";
const TOKEN = "Enter USD, a built-in symbol such as SOL or USDC, or the token's mint address.";

/** A contact's name may hold spaces and commas, so the longest run of pieces that is one is kept whole. */
function wordsOf(text: string, book: AddressBook): string[] {
  const words = text.split(/[\n;"]/).flatMap((line) => {
    const [pieces, found] = [line.split(","), [] as string[]];
    while (pieces.length > 0) {
      const runs = pieces.slice(0, MOST_PIECES).map((_, last) => pieces.slice(0, last + 1).join(","));
      const last = runs.findLastIndex((run) => book.find(run));
      const run = pieces.splice(0, Math.max(last, 0) + 1).join(",");
      found.push(...(last < 0 ? run.split(/\s+/) : [run.trim()]));
    }
    return found;
  });
  return [...new Set(words.filter(Boolean))];
}

/** Turns a form into the policy's keys, with the policy's own parser, and notes each mistake at its field. */
class Checker {
  readonly errors: FieldErrors = new Map();
  private readonly book: AddressBook;

  constructor(book: AddressBook) {
    this.book = book;
  }

  /** One key of the policy. An amount comes back as it was read, so "0,5" is "0.5". */
  key<Key extends keyof PolicyFile>(
    id: string,
    key: Key,
    typed: unknown,
    message: string,
  ): PolicyFile[Key] | undefined {
    if (!typed) return undefined;
    const { data } = policySchema.safeParse({ [key]: typed });
    if (!data) this.errors.set(id, message);
    return data?.[key];
  }

  limits(prefix: string, rows: [index: number, row: LimitRow][]): PolicyFile["limits"] {
    const seen = new Set<string | undefined>();
    const entries = rows.map(([index, { token, perOperation, perDay }]) => {
      const id = (name: string): string => `${prefix}-${name}-${index}`;
      const key = limitKey(this.book.find(token)?.address ?? token);
      if (!key) this.errors.set(id("token"), TOKEN);
      else if (seen.has(key)) this.errors.set(id("token"), "Another row is for the same token.");
      seen.add(key);
      if (!perOperation && !perDay) this.errors.set(id("perDay"), "Enter an amount, or empty the row to remove it.");
      const amount = (name: string, typed: string): string | undefined => this.key(id(name), "maxFee", typed, AMOUNT);
      return [token, { perOperation: amount("perOperation", perOperation), perDay: amount("perDay", perDay) }];
    });
    return Object.fromEntries(entries);
  }

  callers({ callers: rows }: PolicyForm): PolicyFile["callers"] {
    const entries = [...new Set(rows.map(({ caller }) => caller))].map((id) => {
      const own = [...rows.entries()].filter(([, { caller }]) => caller === id);
      const message = 'Enter "oauth:" and the caller\'s sub, or "token" for the shared token.';
      this.key(`caller-caller-${own[0]?.[0]}`, "callers", { [id]: { limits: { USD: { perDay: 1 } } } }, message);
      return [id, { limits: this.limits("caller", own) }];
    });
    return rows.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  recipients({ onlyListed, recipients }: PolicyForm): string[] | undefined {
    const listed = wordsOf(recipients, this.book);
    const wrong = listed.find((item) => !isAddress(item) && !this.book.find(item));
    if (wrong) this.errors.set("recipients", `"${cleanText(wrong, 50)}" is not a Solana address.`);
    else if (!onlyListed && listed.length > 0)
      this.errors.set("recipients", "This list is not in force. Tick the box above, or empty it.");
    return onlyListed ? listed : undefined;
  }

  buy({ buy }: PolicyForm): PolicyFile["buy"] {
    if (buy === "") return undefined;
    if (/^(any|none)$/i.test(buy)) return buy.toLowerCase() === "any" ? "any" : [];
    const wrong = wordsOf(buy, this.book).find((name) => !findToken("mainnet", name) && !this.book.find(name));
    if (wrong) this.errors.set("buy", `"${cleanText(wrong, 50)}" is not a built-in symbol or a mint address.`);
    return wordsOf(buy, this.book);
  }
}

/** The keys that the form shows. They are fit to save only if there are no errors. */
export function checkPolicy(form: PolicyForm, book: AddressBook): { keys: Partial<PolicyFile>; errors: FieldErrors } {
  const check = new Checker(book);
  const keys = {
    limits: check.limits("limit", [...form.limits.entries()]),
    callers: check.callers(form),
    recipients: check.recipients(form),
    buy: check.buy(form),
    maxFee: check.key("maxFee", "maxFee", form.maxFee, AMOUNT),
    maxSlippageBps: check.key(
      "maxSlippageBps",
      "maxSlippageBps",
      form.maxSlippageBps,
      "Enter a whole number from 0 to 10000.",
    ),
    maxPriceImpactPercent: check.key(
      "maxPriceImpactPercent",
      "maxPriceImpactPercent",
      form.maxPriceImpactPercent,
      "Enter a number from 0 to 100.",
    ),
    overLimit: check.key("overLimit", "overLimit", form.overLimit, "Choose Ask me or Refuse."),
  };
  return { keys, errors: check.errors };
}
