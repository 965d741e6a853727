export type TransactionState = "reserved" | "released" | "pending" | "confirmed" | "failed" | "expired";

/** One payment, as retries are matched and the journal is searched. */
export interface Payment {
  /** The wallet that gains. Absent where tokens go to nobody, as in a swap, a stake or a burn. */
  to?: string;
  /** The recipient as the caller gave it, where that is a name or a token account. */
  writtenAs?: string;
  /** `SOL` or a mint. */
  token: string;
  /** What is sent, in whole tokens, with no spare zeros. */
  amount: string;
}

export interface PastPayment extends Payment {
  operationId: string;
  tool: string;
  /** When it was admitted. */
  time: number;
  status: TransactionState;
  signature?: string;
}

/** Each field narrows the search. */
export interface PaymentSearch {
  /** A standing order's runs are left out otherwise, since no call is a second try at one. */
  withRuns?: boolean;
  operationId?: string;
  /** Wallets, or recipients as they were written. */
  to?: string[];
  token?: string;
  amount?: string;
  since?: number;
  limit?: number;
}

/** Which earlier lists bear on a payout. */
export interface ListSearch {
  since: number;
  token: string;
  /** Wallets, and recipients as they were written. */
  recipients(): Promise<string[]>;
  /** An operation's id. */
  names?: string;
}
