export type ErrorCode =
  | "INVALID_INPUT"
  | "INVALID_SETTING"
  | "INSUFFICIENT_FUNDS"
  | "UNSAFE_RECIPIENT"
  | "TOKEN_RESTRICTED"
  | "POLICY_REFUSED"
  | "SIMULATION_FAILED"
  | "UNEXPECTED_EFFECTS"
  | "PRICE_MOVED"
  | "KEY_REUSED"
  | "NOT_FOUND"
  | "RATE_LIMITED"
  | "UPSTREAM_UNAVAILABLE"
  | "JOURNAL_UNAVAILABLE"
  | "UNSUPPORTED"
  | "FORBIDDEN"
  | "CANCELLED"
  | "INTERNAL";

/** An error for the user to read: what is wrong, and what to do. Both are whole sentences. */
export class PurserError extends Error {
  readonly code: ErrorCode;
  readonly remedy: string;

  constructor(code: ErrorCode, problem: string, remedy: string, options?: ErrorOptions) {
    super(problem, options);
    this.name = "PurserError";
    this.code = code;
    this.remedy = remedy;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Thrown by a planner for which the unfinished operation is over. The call is planned again, as a new one. */
export class StartAfresh extends Error {}

/** Thrown by a planner that got what was wanted without paying. The call's result is then `fields` alone. */
export class NothingToSign extends PurserError {
  readonly fields: Record<string, unknown>;

  constructor(fields: Record<string, unknown>) {
    super("NOT_FOUND", "No payment was asked for.", "Repeat the call if it is still wanted.");
    this.fields = fields;
  }
}
