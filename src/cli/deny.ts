import { summaryOf } from "../owner/request.ts";
import { decide } from "../spend/approval/decide.ts";
import type { Invocation } from "./command.ts";
import { findWaiting, notWaiting, withRequests } from "./owner.ts";

/** Saying no moves no money, so it needs no terminal. */
export function run(invocation: Invocation, id: string): Promise<void> {
  return withRequests(invocation, async (journal) => {
    const operation = await findWaiting(journal, id);
    const { id: operationId, approval } = operation;
    if (!(await decide(journal, { operationId, approvalId: approval.id, approve: false, by: "terminal" })))
      throw notWaiting("it was decided a moment ago");
    console.log(`Declined: ${summaryOf(operation)}`);
  });
}
