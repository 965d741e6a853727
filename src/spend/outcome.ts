import type { TransactionState } from "../core/payments.ts";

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
  /** Servers' files that differ, and dollars that could not be counted. */
  notices?: string[];
}

/** A journal entry. `refused`, `lapsed` and `not_sent` mean that nothing was sent. */
export interface OperationReport extends Omit<Outcome, "status"> {
  status: Status | "approved" | "refused" | "lapsed" | "not_sent";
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
}
