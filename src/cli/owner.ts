import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import { Journal } from "../spend/journal/journal.ts";
import { openDatabase } from "../spend/journal/open-database.ts";
import type { Approval, Operation } from "../spend/journal/records.ts";
import { reportOf } from "../spend/report.ts";
import type { Invocation } from "./command.ts";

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

export async function findWaiting(journal: Journal, id: string): Promise<Waiting> {
  const entry = await journal.entry(id.trim().toLowerCase());
  if (!entry) {
    const remedy = "Take the id from purser log, and use the server's PURSER_HOME or PURSER_DATABASE_URL.";
    throw new PurserError("NOT_FOUND", `The journal has no operation "${cleanText(id, 20)}".`, remedy);
  }
  const { status } = reportOf(entry);
  if (status !== "needs_approval") throw notWaiting(`its status is ${status}`);
  return entry.operation as Waiting;
}

export function notWaiting(cause: string): PurserError {
  const remedy = "Nothing was changed. Run purser approve to see what waits now.";
  return new PurserError("NOT_FOUND", `That request is no longer waiting: ${cause}.`, remedy);
}
