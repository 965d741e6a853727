import { now } from "../../core/clock.ts";
import type { Journal } from "../journal/journal.ts";
import type { Approval, Operation } from "../journal/records.ts";

export const APPROVAL_LIFE_MS = 10 * 60 * 1000;

export interface Decision {
  operationId: string;
  /** The request that the owner was shown. */
  approvalId: string;
  approve: boolean;
  by: NonNullable<Approval["decidedBy"]>;
}

/** Records the owner's decision. Gives undefined if that request is no longer waiting. No tool can reach this. */
export function decide(
  journal: Journal,
  { operationId, approvalId, approve, by }: Decision,
): Promise<Operation | undefined> {
  return journal.amendRequest(operationId, approvalId, (operation) => ({
    ...operation,
    state: approve ? "approved" : "declined",
    approval: operation.approval && {
      ...operation.approval,
      tickets: undefined,
      decidedBy: by,
      expiresAt: now() + APPROVAL_LIFE_MS,
    },
  }));
}
