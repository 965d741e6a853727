import { PurserError } from "../core/errors.ts";
import { asSpent, findToken } from "../core/known-tokens.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Found } from "./journal/journal.ts";
import type { OperationFilter, PaymentRow } from "./outcome.ts";

/** A mint or a built-in symbol, as the search's index has it. */
export function tokenToSearch(token: string): string {
  const found = findToken("mainnet", token);
  if (!found)
    throw new PurserError(
      "INVALID_INPUT",
      `"${cleanText(token, 20)}" is not a built-in symbol.`,
      "Give the token's mint address.",
    );
  return asSpent(found) === found ? token : asSpent(found);
}

/** Those of an operation's payments that a search asked about. */
export function matchingPayments({ operation, payments }: Found, filter: OperationFilter): PaymentRow[] {
  const { counterparty } = filter;
  const token = filter.token && findToken(operation.network, filter.token);
  return payments.filter(
    (row) => (!counterparty || [row.to, row.writtenAs].includes(counterparty)) && (!token || row.token === token),
  );
}

const orderOf = (key: string): number[] => key.split(".").map(Number);

/** The rows that follow the one with this key, and the key to go on from if there are more. */
export function pageOfPayments(
  rows: PaymentRow[],
  after: string | undefined,
  limit: number,
): { rows: PaymentRow[]; next?: string } {
  if (after !== undefined && !/^\d+\.\d+$/.test(after))
    throw new PurserError("INVALID_INPUT", "This operation has no such page.", "Use the nextBefore of the last page.");
  const [position = -1, line = 0] = after === undefined ? [] : orderOf(after);
  const later = rows.filter(({ key }) => {
    const [itsPosition = 0, itsLine = 0] = orderOf(key);
    return itsPosition > position || (itsPosition === position && itsLine > line);
  });
  return { rows: later.slice(0, limit), next: later.length > limit ? later[limit - 1]?.key : undefined };
}
