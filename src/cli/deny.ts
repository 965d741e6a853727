import { summaryOf } from "../owner/request.ts";
import { decide } from "../spend/approval/decide.ts";
import type { Invocation } from "./command.ts";
import { findRequest, notWaiting, withRequests } from "./owner.ts";

/** Saying no moves no money, so it needs no terminal. It also takes back an approval that is not yet used. */
export function run(invocation: Invocation, id: string): Promise<void> {
  return withRequests(invocation, async ({ journal }) => {
    const operation = await findRequest(journal, id, ["needs_approval", "approved"]);
    const { id: operationId, approval, state } = operation;
    if (!(await decide(journal, { operationId, approvalId: approval.id, approve: false, by: "terminal" })))
      throw notWaiting("it was decided or carried out a moment ago");
    console.log(`${state === "approved" ? "Approval taken back" : "Declined"}: ${summaryOf(operation)}`);
  });
}
