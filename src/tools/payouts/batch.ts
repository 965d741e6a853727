import type { Chain } from "../../chain/rpc/connection.ts";
import type { AddressBook } from "../../core/address-book.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken } from "../../core/known-tokens.ts";
import type { Settings } from "../../core/settings.ts";
import { getTokenMetadata } from "../metaplex/token-metadata.ts";
import { isFaultOfRow } from "./bad-rows.ts";
import type { ListChoices } from "./choices.ts";
import { readListFile } from "./list-file.ts";
import { checkListToken } from "./list-token.ts";
import { type Payout, readPayoutList } from "./payout-list.ts";

const SAMPLE = { first: 3, largest: 2 };

export interface BatchRow extends Payout {
  /** Its name in the journal, whichever line it is on: recipient, token, amount, and which of the equal ones it is. */
  item: string;
}

export interface Batch {
  token: string;
  rows: BatchRow[];
  warnings: string[];
}

// Journals keep items, so their form may not change between releases.
function named(payouts: Payout[], token: string): BatchRow[] {
  const seen = new Map<string, number>();
  return payouts.map((payout) => {
    const payment = `${payout.to} ${token} ${payout.amount.text}`;
    const nth = (seen.get(payment) ?? 0) + 1;
    seen.set(payment, nth);
    // With a field added after the spread, V8 would give each row a hidden class of its own.
    return { item: `${payment} ${nth}`, ...payout };
  });
}

/** The first and the largest rows, where a misread column or separator shows soonest. */
export function sampleOf(rows: Payout[]): { line: number; to: string; amount: string }[] {
  const largest = rows.toSorted((a, b) => Number(b.amount.text) - Number(a.amount.text)).slice(0, SAMPLE.largest);
  const shown = rows.filter((row, index) => index < SAMPLE.first || largest.includes(row));
  return shown.map(({ line, to, amount }) => ({ line, to, amount: amount.text }));
}

export async function readBatch(
  input: ListChoices & { csv?: string; file?: string; token: string },
  context: { chain: Chain; settings: Settings; contacts: { book(): Promise<AddressBook> } },
): Promise<Batch> {
  const { csv, file } = input;
  if ((csv === undefined) === (file === undefined)) {
    const problem = csv === undefined ? "There is no list." : "Both csv and file were given.";
    throw new PurserError("INVALID_INPUT", problem, "Give either the list's text as csv, or its name as file.");
  }
  const { network } = await context.chain.cluster();
  const token = resolveToken(network, input.token);
  const source = csv ?? readListFile(context.settings.filesDir, file ?? "");
  const ownSymbol = async (): Promise<string | undefined> =>
    (await getTokenMetadata(context.chain, [token])).get(token)?.symbol;

  async function read(book?: AddressBook): Promise<Batch> {
    const list = await readPayoutList(source, input, book);
    const warnings = [...list.warnings, ...(await checkListToken(list, token, network, ownSymbol))];
    return { token, warnings, rows: named(list.payouts, token) };
  }

  // A list that reads without contacts means the same whatever they are, even if it has a column of their names.
  return read().catch(async (error: unknown) => {
    const book = isFaultOfRow(error) ? await context.contacts.book() : undefined;
    if (!book?.contacts.length) throw error;
    return read(book);
  });
}
