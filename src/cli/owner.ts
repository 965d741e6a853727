import { withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Books } from "../owner/current.ts";
import { Runtime } from "../runtime/runtime.ts";
import { Journal } from "../spend/journal/journal.ts";
import { openDatabase } from "../spend/journal/open-database.ts";
import { type Approval, type Operation, statusOf } from "../spend/journal/records.ts";
import type { JournalStatus } from "../spend/outcome.ts";
import type { Invocation } from "./command.ts";

const CLOCK_WAIT_MS = 2000;

export type Waiting = Operation & { approval: Approval };

/** The owner's commands need the journal alone: no key and no node. */
export async function withJournal<T>(invocation: Invocation, work: (journal: Journal) => Promise<T>): Promise<T> {
  const { settings } = invocation.configuration();
  const journal = new Journal(() => openDatabase(settings));
  try {
    return await work(journal);
  } finally {
    await journal.close();
  }
}

/** A request lapses by the chain's clock, so that is read first if the node answers at once. */
export async function withRequests<T>(invocation: Invocation, work: (books: Books) => Promise<T>): Promise<T> {
  const runtime = new Runtime(invocation.configuration());
  try {
    if (runtime.settings.network !== "sandbox")
      await withWait(CLOCK_WAIT_MS, undefined, (wait) => runtime.clock.sync(wait)).catch(() => {});
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

export async function findRequest(journal: Journal, id: string, open: JournalStatus[]): Promise<Waiting> {
  const entry = await journal.entry(id.trim().toLowerCase());
  if (!entry) {
    const remedy = "Take the id from purser log, and use the server's PURSER_HOME or PURSER_DATABASE_URL.";
    throw new PurserError("NOT_FOUND", `The journal has no operation "${cleanText(id, 20)}".`, remedy);
  }
  const status = statusOf(entry.operation);
  if (!open.includes(status)) throw notWaiting(`its status is ${status}`);
  return entry.operation as Waiting;
}

export function notWaiting(cause: string): PurserError {
  const remedy = "Nothing was changed. Run purser approve to see what waits now.";
  return new PurserError("NOT_FOUND", `That request is no longer waiting: ${cause}.`, remedy);
}
