import type { ErrorCode, PurserError } from "../../core/errors.ts";
import { Paused } from "../journal/pause.ts";
import { closedApproval, type Operation } from "../journal/records.ts";

const PASSING: ErrorCode[] = ["UPSTREAM_UNAVAILABLE", "RATE_LIMITED", "JOURNAL_UNAVAILABLE", "CANCELLED"];

/** Whether the same may well succeed in a moment. Any other refusal ends a request, so that it cannot be paid later by surprise. */
export const mayPass = (error: PurserError): boolean => error instanceof Paused || PASSING.includes(error.code);

/** A request that has ended in a refusal. What an earlier run of it paid still stands. */
export function refused(operation: Operation, error: PurserError): Operation {
  return {
    ...operation,
    state: operation.partlyDone ? "expired" : "refused",
    error: `${error.code}: ${error.message}`,
    preview: undefined,
    approval: closedApproval(operation.approval),
  };
}
