import { now } from "../../core/clock.ts";
import type { Network } from "../../core/networks.ts";
import type { Deposit } from "../effects/deposits.ts";
import type { Display } from "../effects/display.ts";
import type { Lifetime } from "../landing/lifetime.ts";
import type { RunId } from "../orders/order.ts";
import type { Change, JournalStatus, TransactionState } from "../outcome.ts";
import type { Prices } from "../policy/dollars.ts";
import type { Facts } from "../policy/facts.ts";
import type { Reason } from "../policy/reasons.ts";

// These are stored as JSON. Later releases may add optional fields, and must migrate for anything else.

/** Limits and repeats are kept apart by wallet and cluster. */
export interface Scope {
  /** The genesis hash. */
  cluster: string;
  wallet: string;
}

export type OperationState =
  | "refused"
  | "awaiting"
  | "approved"
  | "declined"
  /** Has transactions that are reserved or pending. */
  | "active"
  | "confirmed"
  | "failed"
  | "expired"
  | "not_sent";

/** What an approval covers, in base units. A rebuilt transaction must stay within it. */
export interface Terms {
  outflows: Record<string, string>;
  receives: Record<string, string>;
  /** Keyed by owner and token, with a space between. */
  payments: Record<string, string>;
  authorityChanges: string[];
  fee: string;
  /** The SHA-256 of the instructions that a stranger's description made. An approval covers no others. */
  digest?: string;
}

/** What the owner is shown beside the summary, in whole tokens. */
export interface Sheet {
  outflows: { token: string; amount: string; percentOfHolding?: number }[];
  receives: { token: string; amount: string }[];
  payments: Change[];
  authorityChanges: string[];
  fee: string;
  // Formats 1 and 2 lack the rest, and count rent among the payments.
  /** Rent, which is part of the SOL outflow. `owners` are those who get nothing else. */
  deposits?: { kind: Deposit["kind"]; amount: string; accounts: number; owners: string[] }[];
  /** The part of the SOL outflow that stays the wallet's. */
  kept?: string;
  tokens?: TokenNames;
  /** Dollars for one whole token, when the request was made. */
  prices?: Record<string, string>;
}

/** By mint. Strangers' text. */
export type TokenNames = Record<string, { name: string; symbol: string }>;

export interface Approval {
  /** Differs for each request, so that a decision cannot land on terms that the owner never saw. */
  id: string;
  /** Why the owner is asked, in words. */
  reasons: string[];
  /** The same as data. Formats 1 and 2 lack it. */
  grounds?: Reason[];
  expiresAt: number;
  /** Dropped once the approval is used. */
  terms?: Terms;
  /** What was judged, to judge it again while it waits. */
  facts?: Facts;
  /** The call's arguments, so that any server can carry it out. */
  call?: Record<string, unknown>;
  sheet?: Sheet;
  /** Hashes of the tickets given to hosts. */
  tickets?: string[];
  /** The host gave no answer, so it is not asked again. */
  hostFailed?: boolean;
  decidedBy?: "host" | "page" | "terminal";
  /** The caller whose host answered, or the user who ran the page or the terminal. */
  decider?: string;
  decidedAt?: number;
  /** PURSER_NOTIFY_URL has been told of it. */
  isAnnounced?: boolean;
  /** A server took it up by itself, with no caller waiting. */
  isCarriedOut?: boolean;
}

/** How long a request waits, and then how long its approval lasts. */
export const APPROVAL_LIFE_MS = 10 * 60 * 1000;

/** What is kept of a request once nothing more can be signed on it. */
export function closedApproval(approval: Approval | undefined): Approval | undefined {
  if (!approval) return undefined;
  const { grounds: _, terms: _t, facts: _f, call: _c, sheet: _s, tickets: _k, ...kept } = approval;
  return kept;
}

export interface Operation extends Scope {
  id: string;
  /** Goes up with every change, so that a decision made on an old copy is refused. */
  revision: number;
  state: OperationState;
  network: Network;
  tool: string;
  fingerprint: string;
  idempotencyKey?: string;
  caller?: string;
  createdAt: number;
  updatedAt: number;
  /** In formats 1 and 2: when the call that began its latest run had to answer. */
  answerBy?: number;
  /** It was admitted, and no caller has been handed its final outcome since. */
  unheard?: boolean;
  /** When a caller was first handed its final outcome. */
  heardAt?: number;
  summary: string;
  details: Record<string, unknown>;
  warnings: string[];
  /** As simulated, while the operation has no transactions of its own to report. */
  preview?: { fee: string; changes: Change[] };
  approval?: Approval;
  /** The position of the latest run's first transaction. */
  runStart: number;
  /** Some of its transactions are confirmed and the rest are still to do. */
  partlyDone?: boolean;
  /** Its latest run is a stage that another must follow. */
  continues?: boolean;
  /** It stores a choice of the owner's, and has no transactions. */
  isChoice?: boolean;
  /** It places the standing order that has its id, and has no transactions. */
  placesOrder?: boolean;
  /** It is this run of a standing order. */
  run?: RunId;
  /** It signed a message, and has no transactions. */
  isMessage?: boolean;
  /** Its payment is handed over, and no caller has been given a good reply that came while its call ran. */
  isUnanswered?: boolean;
  /** It was open in a copy that became the journal, which lacks whatever was signed for it later. */
  isRestored?: boolean;
  /** Why it was refused, or why the last try at carrying it out failed. */
  error?: string;
}

export interface TransactionRecord {
  operationId: string;
  position: number;
  state: TransactionState;
  items: string[];
  /** The wallet that an item pays, where its name does not say. */
  paidTo?: Record<string, string>;
  wallet: string;
  feePayer: string;
  /** Of its outer instructions, to word a failure. */
  programs: string[];
  fee: string;
  changes: Change[];
  /** What it counts against the limits, in whole tokens. */
  costs: Record<string, string>;
  /** What its costs were worth when it was admitted, where a dollar limit applied. */
  prices?: Prices;
  payees: string[];
  /** SOL paid as the rent of new accounts that are not the wallet's, as simulated. */
  othersRent?: string;
  /** SOL paid as the rent of any account, as simulated. Formats 1 and 2 lack it. */
  rent?: string;
  /** Present while `changes` are the simulation's and may differ from what lands. */
  readBackWith?: Display;
  /** A lone transaction in which only rent may differ. That is not worth keeping its caller in a rate limit's queue. */
  doubtsOnlyRent?: true;
  /** Of a trade: the worst change in each token that is no surprise, in base units and without the fee. */
  worstAllowed?: Record<string, string>;
  /** By how much what landed was worse than that, in whole tokens. */
  missing?: Record<string, string>;
  /** The fee payer's, which may be another once it lands. For what was handed over, the wallet's own until then. */
  signature?: string;
  /** The wallet's signature, where another pays the fee. */
  ownSignature?: string;
  lifetime?: Lifetime;
  signedAt?: number;
  error?: string;
}

export type PendingTransaction = TransactionRecord &
  Required<Pick<TransactionRecord, "signature" | "lifetime" | "signedAt">>;

/** Another pays its fee, and so chooses the signature that it lands under. Formats 1 and 2 did not note it. */
export const isCosigned = ({ ownSignature }: TransactionRecord): boolean => ownSignature !== undefined;

/** Its fee payer could land it under a signature that nothing here would find. */
export const isUntraceable = (record: TransactionRecord): boolean =>
  record.feePayer !== record.wallet && !isCosigned(record);

/** It was handed to its fee payer to complete and send, and has not been seen on the chain. */
export const isHandedOver = ({ signature, ownSignature }: TransactionRecord): boolean =>
  signature !== undefined && signature === ownSignature;

/** The signature by which the chain knows it, if we know that. */
export const chainSignature = (record: TransactionRecord): string | undefined =>
  isHandedOver(record) ? undefined : record.signature;

export const scopeKey = ({ cluster, wallet }: Scope): string => `${cluster}:${wallet}`;

/** Whether it has done something, or still may. */
export const hasActed = ({ state, partlyDone }: Operation): boolean =>
  state === "active" || state === "confirmed" || !!partlyDone;

/** Only a request that is waiting, or approved and unused, can lapse. */
export const lapsesAt = ({ state, approval }: Operation): number | undefined =>
  state === "awaiting" || state === "approved" ? (approval?.expiresAt ?? 0) : undefined;

export const hasLapsed = (operation: Operation): boolean => now() >= (lapsesAt(operation) ?? Number.POSITIVE_INFINITY);

export function statusOf(operation: Operation): JournalStatus {
  const { state } = operation;
  if (hasLapsed(operation)) return "lapsed";
  if (state === "awaiting") return "needs_approval";
  return state === "active" ? "pending" : state;
}

/** It reads as unsent only because a restore has forgotten what followed. */
export const mayHavePaid = (operation: Operation): boolean =>
  !!operation.isRestored && ["lapsed", "not_sent", "expired"].includes(statusOf(operation));

/** Whether it waits for the owner, or is approved and not yet used. */
export const isOpenRequest = (operation: Operation): boolean =>
  (operation.state === "awaiting" || operation.state === "approved") && !hasLapsed(operation);
