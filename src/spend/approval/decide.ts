import { userInfo } from "node:os";
import { now } from "../../core/clock.ts";
import type { Journal } from "../journal/journal.ts";
import { APPROVAL_LIFE_MS, type Approval, type Operation } from "../journal/records.ts";

export interface Decision {
  operationId: string;
  /** The request that the owner was shown. */
  approvalId: string;
  approve: boolean;
  by: NonNullable<Approval["decidedBy"]>;
  /** The caller whose host gave the answer. A page or a terminal is this machine's user's. */
  caller?: string;
}

/** The user who runs this process. One with no entry in the system's list, as in a container, has only a number. */
export function localUser(): string {
  try {
    return `user:${userInfo().username}`;
  } catch {
    return `user:${process.getuid?.()}`;
  }
}

/**
 * Records the owner's decision. A "no" also takes back an approval that is not yet used. Gives undefined if that
 * request is no longer open to the decision. No tool can reach this.
 */
export function decide(journal: Journal, decision: Decision): Promise<Operation | undefined> {
  const { operationId, approvalId, approve, by, caller } = decision;
  const decided = (operation: Operation): Operation => ({
    ...operation,
    state: approve ? "approved" : "declined",
    approval: operation.approval && {
      ...operation.approval,
      ...(!approve && { call: undefined, facts: undefined }),
      tickets: undefined,
      decidedBy: by,
      decider: by === "host" ? caller : localUser(),
      decidedAt: now(),
      expiresAt: now() + APPROVAL_LIFE_MS,
    },
  });
  return journal.amendRequest(operationId, approvalId, decided, approve ? ["awaiting"] : ["awaiting", "approved"]);
}
