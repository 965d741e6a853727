import { decide } from "../../src/spend/approval/decide.ts";
import { Journal } from "../../src/spend/journal/journal.ts";
import { openDatabase } from "../../src/spend/journal/open-database.ts";

/** Opens a server's journal as another process would. */
export async function withJournal({ env }, work) {
  const journal = new Journal(() => openDatabase({ home: env.PURSER_HOME, databaseUrl: env.PURSER_DATABASE_URL }));
  try {
    return await work(journal);
  } finally {
    await journal.close();
  }
}

/**
 * Decides a waiting operation as the page and `purser approve` do. Returns what the owner was shown. Unless `carried`,
 * the request is stored without its arguments, as earlier releases did, so that only the test's next call takes it up.
 */
export function decideAsOwner(purser, operationId, approve = true, { carried = false } = {}) {
  return withJournal(purser, async (journal) => {
    const { approval } = (await journal.entry(operationId)).operation;
    const forget = (now) => ({ ...now, approval: { ...now.approval, call: undefined } });
    if (approve && !carried) await journal.amendRequest(operationId, approval.id, forget);
    const decided = await decide(journal, { operationId, approvalId: approval.id, approve, by: "terminal" });
    if (!decided) throw new Error("The operation is not waiting.");
    return approval;
  });
}
