import type { Chain, Cluster } from "../chain/rpc/connection.ts";
import type { ServiceCall } from "../core/services.ts";
import type { OwnerChannel } from "./approval/owner-channel.ts";
import type { Caller, HostAnswer } from "./caller.ts";
import type { Delivery } from "./delivery.ts";
import type { Operation } from "./journal/records.ts";
import type { CallIdentity } from "./journal/repeats.ts";
import type { Dispatch, LandingServices } from "./landing/dispatch.ts";
import type { Outcome } from "./outcome.ts";
import type { OutsideHistory } from "./outside-history.ts";
import type { SpendRequest } from "./request.ts";

/** The parts of the process that the spend path uses. */
export interface SpendServices extends LandingServices {
  delivery: Delivery;
  owner: OwnerChannel;
  outsideHistory: OutsideHistory;
  /** Hands over a run that outlives its call. */
  adopt(dispatch: Dispatch): void;
}

/** Who is calling, on which chain, and how long they will wait. */
export interface CallContext extends ServiceCall {
  chain: Chain;
  caller: Caller;
}

/** One call of a signing tool, as each job of the spend path sees it. */
export interface SpendCall {
  readonly services: SpendServices;
  readonly request: SpendRequest;
  readonly context: CallContext;
  readonly cluster: Cluster;
  readonly identity: CallIdentity;
  readonly startedAt: number;
  /** The best description so far, for the journal to keep if the call is refused. */
  summary: string;
  /** The outcome so far, once this call has landed a stage and gone on to the next. */
  soFar?: Outcome;
  /** It has looked up prices, so a request that it waits on needs none again. */
  isPriced?: boolean;
  /** The open request that this call last took up. */
  open?: Operation;
  /** When it stops waiting for the owner, by the monotonic clock. */
  waitsUntil?: number;
  /** It has put a request before the owner. */
  hasAsked?: boolean;
  /** The request for approval that this call put to the host. */
  askedAbout?: string;
  /** The host's latest answer within this call. */
  hostSaid?: HostAnswer;
}
