import type { Payment, TransactionState } from "../core/payments.ts";
import type { Period } from "../core/period.ts";

export const STATUSES = ["confirmed", "preview", "needs_approval", "pending", "failed", "expired", "declined"] as const;
export type Status = (typeof STATUSES)[number];

/** It has ended without doing what was asked. */
export const ERROR_STATUSES: readonly unknown[] = ["failed", "expired", "declined"] satisfies Status[];

/** A signed amount in whole tokens. `token` is a mint or `SOL`. */
export interface Change {
  owner: string;
  token: string;
  amount: string;
}

/** What every signing tool reports. */
export interface Outcome {
  status: Status;
  operationId: string;
  wallet: string;
  summary: string;
  /** What happened and what to do next, where the status alone does not say. */
  message?: string;
  signature?: string;
  duplicate?: boolean;
  fee: string;
  changes: Change[];
  warnings: string[];
  explorerUrl?: string;
  details: Record<string, unknown>;
  /** Each transaction of the operation, oldest first. `reserved` and `released` ones were never sent. */
  transactions: { state: TransactionState; signature?: string; items: string[]; othersRent?: string }[];
}

export type { TransactionState };

export interface LimitRow {
  /** A symbol, a mint or `USD`. */
  token: string;
  perOperation?: string;
  perDay?: string;
  spentToday: string;
  leftToday?: string;
}

export interface LimitsReport {
  /** Where the rules come from, and what happens outside them. */
  policy: string;
  limits: LimitRow[];
  /** Who asks, where the transport knows, and the limits that bind them on top of the wallet's. */
  caller?: string;
  callerLimits?: LimitRow[];
  recipients?: string[];
  /** The only tokens that may be bought. Absent where any may. */
  buy?: string[];
  maxFee: string;
  overLimit: "ask" | "refuse";
  /** Servers' files that differ, a caller that is not listed, and dollars that could not be counted. */
  notices?: string[];
}

export const JOURNAL_STATUSES = [
  "confirmed",
  "pending",
  "needs_approval",
  "approved",
  "declined",
  "lapsed",
  "refused",
  "failed",
  "expired",
  "not_sent",
] as const;
export type JournalStatus = (typeof JOURNAL_STATUSES)[number];

/** Each field narrows a search of the journal. The period is that in which the operation was asked for. */
export interface OperationFilter extends Period {
  /** An address, or a name as it was written. */
  counterparty?: string;
  /** A mint, or a built-in symbol in upper case. */
  token?: string;
  status?: JournalStatus;
}

/** One payment of an operation, as it stands now. */
export interface PaymentRow extends Payment {
  /** Its place in the operation, for paging. */
  key: string;
  to: string;
  status: JournalStatus;
  signature?: string;
}

export interface OperationQuery extends OperationFilter {
  operationId?: string;
  /** The `nextBefore` of the last page. */
  before?: string;
  limit: number;
}

export interface OperationPage {
  /** Each has the payments that the filter asked about. */
  operations: (OperationReport & { payments: PaymentRow[] })[];
  nextBefore?: string;
}

/** A journal entry. `refused`, `lapsed` and `not_sent` mean that nothing was sent. */
export interface OperationReport extends Omit<Outcome, "status"> {
  status: Status | JournalStatus;
  tool: string;
  time: string;
}

/** What handlers may know of the spend path. Nothing here can approve, sign or change a limit. */
export interface SpendingView {
  limits(): Promise<LimitsReport>;
  /** The choices that the owner has made in one collection, by key. */
  records<Value>(collection: string): Promise<{ key: string; value: Value }[]>;
  /** Newest first, after asking the chain about any that are unsettled. */
  operations(query: { operationId?: string; limit: number }): Promise<OperationReport[]>;
  /** The same, filtered and paged. */
  search(query: OperationQuery): Promise<OperationPage>;
}
