import type { ErrorCode } from "../../core/errors.ts";
import type { Interval } from "../../core/interval.ts";
import type { Network } from "../../core/networks.ts";
import type { Payment } from "../../core/payments.ts";
import type { Scope } from "../journal/records.ts";
import type { Reason } from "../policy/reasons.ts";

// These are stored as JSON. Later releases may add optional fields, and must raise `version` for anything else.

export const ORDER_STATES = ["active", "finished", "cancelled", "expired", "stopped"] as const;
export type OrderState = (typeof ORDER_STATES)[number];

/** Holds at or past either price, in dollars for one whole token. */
export interface Trigger {
  /** `SOL` or a mint. */
  token: string;
  belowUsd?: string;
  aboveUsd?: string;
}

/** The call that each run makes. It holds addresses and no names, so nothing can change what it means. */
export type OrderCall =
  | {
      tool: "transfer";
      input: { to: string; token: string; amount: string; memo?: string; allowProgramOwner?: boolean };
    }
  | { tool: "swap"; input: { from: string; to: string; amount: string; slippageBps: number }; toDecimals: number };

/** What was asked for. */
export interface OrderTerms {
  /** An alert has none. */
  call?: OrderCall;
  trigger?: Trigger;
  /** When the first run is due. Left out, it is when the order is placed. */
  startsAt?: number;
  every?: Interval;
  times: number;
  expiresAt?: number;
}

/** What the owner's approval of an order lets its runs do. Amounts are base units. */
export interface Mandate {
  /** The reasons that the owner was shown, with the limits as they then stood. */
  grounds: Reason[];
  limitsDigest: string;
  /** The most that one run may take, apart from rent and its fee. */
  outflows: Record<string, string>;
  payees: string[];
  fee: string;
  /** What is left of the rent that all runs together may pay. */
  rent: string;
}

export interface Order extends Scope, OrderTerms {
  version: 1;
  /** For a payment or a swap, also the id of the operation that placed it. */
  id: string;
  network: Network;
  tool: string;
  caller?: string;
  summary: string;
  state: OrderState;
  createdAt: number;
  startsAt: number;
  /** What one run pays, by which a retry of its placing is known even with other arguments. */
  payments?: Payment[];
  /** Absent if the owner was not asked. */
  mandate?: Mandate;
  /** The first run that is not yet made, failed or missed. Runs count from 1. */
  next: number;
  /** The operation of that run, from its reservation until its outcome is noted here. */
  open?: { operationId: string; rent: string };
  /** How often that run has landed with an error. */
  failures: number;
  /** Why its last try sent nothing, and the kinds of obstacle that have been reported of it. */
  obstacle?: { cause: string; codes: ErrorCode[] };
  tally: { made: number; failed: number; missed: number };
  /** How many events it has. */
  events: number;
}

export const EVENT_KINDS = ["filled", "failed", "missed", "held", "alert", "expired", "stopped", "cancelled"] as const;

export interface OrderEvent {
  kind: (typeof EVENT_KINDS)[number];
  time: number;
  run?: number;
  /** Of `missed`: how many runs, from `run` on. */
  count?: number;
  operationId?: string;
  signature?: string;
  priceUsd?: string;
  /** In words, which may quote a stranger's. */
  detail?: string;
}

/** Which run of which order a call makes. No argument of a tool can set it. */
export interface RunId {
  orderId: string;
  number: number;
}

/** A swap may land with an error because the price has moved, so it is tried again. Each try pays a fee. */
export const triesOf = ({ call }: OrderTerms): number => (call?.tool === "swap" ? 3 : 1);

/** Whether the run may be reserved now. Under the journal's lock, this is what makes it happen once. */
export const isNextRun = (order: Order | undefined, { number }: RunId): order is Order =>
  order?.state === "active" && order.next === number && !order.open;

/** Each kind of obstacle is reported once a run. A quote that falls short of the price is only part of waiting. */
export const isNewObstacle = (order: Order | undefined, run: RunId, code: ErrorCode): boolean =>
  isNextRun(order, run) && code !== "PRICE_MOVED" && !order.obstacle?.codes.includes(code);
