import { isAddress, isName, parseAddress, parseAddressOrName } from "../core/address.ts";
import type { AddressBook } from "../core/address-book.ts";
import { PurserError } from "../core/errors.ts";
import { findToken } from "../core/known-tokens.ts";
import { parseSince, parseUntil, periodOf } from "../core/period.ts";
import { tokenToSearch } from "../spend/found.ts";
import { JOURNAL_STATUSES, type JournalStatus, type OperationFilter } from "../spend/outcome.ts";

export const FILTER_NAMES = ["counterparty", "token", "status", "since", "until"] as const;
export type FilterName = (typeof FILTER_NAMES)[number];

/** A search of the journal as the owner typed it, in the console or on a command line. */
export type TypedFilter = Partial<Record<FilterName, string>>;

function parseStatus(typed: string): JournalStatus {
  const status = JOURNAL_STATUSES.find((known) => known === typed.toLowerCase());
  if (status) return status;
  throw new PurserError("INVALID_INPUT", "This is not a status.", `Use one of: ${JOURNAL_STATUSES.join(", ")}.`);
}

function parseToken(typed: string): string {
  return tokenToSearch(isAddress(typed) || typed.includes("/") ? parseAddress(typed) : typed.toUpperCase());
}

/** What is wrong is given by field, and such a field is left out of the filter. */
export function parseFilter(
  typed: TypedFilter,
  book: AddressBook,
): { filter: OperationFilter; errors: Map<FilterName, PurserError> } {
  const errors = new Map<FilterName, PurserError>();
  const read = <T>(name: FilterName, parse: (text: string) => T): T | undefined => {
    const text = typed[name]?.trim();
    try {
      return text ? parse(text) : undefined;
    } catch (error) {
      if (!(error instanceof PurserError)) throw error;
      errors.set(name, error);
    }
  };
  const start = read("since", parseSince);
  const filter = {
    counterparty: read("counterparty", (text) =>
      parseAddressOrName(isName(text.toLowerCase()) ? text : (book.resolve(text) ?? text)),
    ),
    token: read("token", (text) => parseToken(findToken("mainnet", text) ? text : (book.resolve(text) ?? text))),
    status: read("status", parseStatus),
    start,
    end: read("until", (text) => periodOf(start, parseUntil(text)).end),
  };
  return { filter, errors };
}
