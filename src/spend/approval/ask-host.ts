import { randomBytes } from "node:crypto";
import { timeLeft, type Wait } from "../../core/deadline.ts";
import type { ApprovalHost, Caller, HostAnswer } from "../caller.ts";
import type { Approval, Operation } from "../journal/records.ts";
import { hashKey } from "../journal/rows.ts";
import type { SpendServices } from "../spend-call.ts";
import { SHARE_OF_WAIT } from "./await-decision.ts";
import { decide } from "./decide.ts";

const TICKETS_KEPT = 8;

/**
 * Puts a waiting operation to the host's user, and records the answer or its absence. An answer that came with
 * the call counts only with a ticket issued for this very request, so it cannot be unasked, replayed or moved.
 */
export async function askHost(
  { journal, owner }: SpendServices,
  operation: Operation,
  approval: Approval,
  host: ApprovalHost,
  wait: Wait & { caller: Caller },
): Promise<HostAnswer | undefined> {
  const amend = (change: (now: Approval) => Partial<Approval>): Promise<Operation | undefined> =>
    journal.amendRequest(operation.id, approval.id, (now) => ({
      ...now,
      approval: now.approval && { ...now.approval, ...change(now.approval) },
    }));

  let answer: HostAnswer;
  if (host.answered && approval.tickets?.includes(hashKey(host.answered.ticket))) {
    answer = host.answered.answer;
  } else {
    const ticket = randomBytes(24).toString("base64url");
    if (!(await amend(({ tickets = [] }) => ({ tickets: [...tickets, hashKey(ticket)].slice(-TICKETS_KEPT) })))) return;
    answer = await host.ask({ text: await owner.question(operation), ticket }, timeLeft(wait) * SHARE_OF_WAIT);
  }
  if (answer === "unanswered") await amend(() => ({ hostFailed: true, tickets: undefined }));
  else
    await decide(journal, {
      operationId: operation.id,
      approvalId: approval.id,
      approve: answer === "approve",
      by: "host",
      caller: wait.caller.id,
    });
  return answer;
}
