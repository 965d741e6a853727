import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { PurserError } from "../core/errors.ts";
import { parseFilter, type TypedFilter } from "../owner/filter.ts";
import { logLine } from "../owner/log-line.ts";
import { matchingPayments } from "../spend/found.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { OperationFilter } from "../spend/outcome.ts";
import type { Invocation } from "./command.ts";
import { limitHeapGrowth } from "./heap.ts";
import { type Format, JSON_ARRAY, OPERATIONS_CSV, PAYMENTS_CSV, TABLE } from "./log/formats.ts";
import { withJournal } from "./owner.ts";

const TABLE_ROWS = 50;
/** Few, because one operation can hold 10,000 payments. */
const READ_AT_ONCE = 25;

interface Options extends TypedFilter {
  json?: boolean;
  csv?: boolean;
  payments?: boolean;
  limit?: number;
}

async function* write(journal: Journal, filter: OperationFilter, limit: number, format: Format): AsyncIterable<string> {
  const book = await journal.read(readContacts);
  let [written, before]: [number, string | undefined] = [0, undefined];
  do {
    const page = await journal.search({ ...filter, before, limit: Math.min(READ_AT_ONCE, limit - written) });
    for (const found of page.found) {
      const payments = matchingPayments(found, filter).map(({ key: _, ...payment }) => ({
        ...payment,
        contact: book.nameOf(payment.to),
      }));
      const isFirst = written++ === 0;
      yield (isFirst ? format.head : "") + format.line({ ...logLine(found), payments }, isFirst);
    }
    before = page.nextBefore;
    // libsql frees a query's memory only when the event loop turns, and neither it nor stdout ever waits.
    await setImmediate();
  } while (before && written < limit);
  yield written > 0 ? format.tail : format.empty;
  if (before) console.error(`These are the newest ${limit}; --limit shows more.`);
}

export async function run(invocation: Invocation, options: Options): Promise<void> {
  const { json, csv, payments } = options;
  const format = json ? JSON_ARRAY : payments ? PAYMENTS_CSV : csv ? OPERATIONS_CSV : TABLE;
  const limit = options.limit ?? (format === TABLE ? TABLE_ROWS : Number.POSITIVE_INFINITY);
  await limitHeapGrowth();
  await withJournal(invocation, async (journal) => {
    const { filter, errors } = parseFilter(options, await journal.read(readContacts));
    for (const [name, { code, message, remedy }] of errors)
      throw new PurserError(code, `--${name}: ${message}`, remedy);
    await pipeline(write(journal, filter, limit, format), process.stdout, { end: false }).catch((error) => {
      // A reader such as `head` has had enough.
      if (error.code !== "EPIPE") throw error;
    });
  });
}
