import type { Contact } from "../core/address-book.ts";
import type { RunId } from "./orders/order.ts";
import type { Plan, Planning } from "./plan.ts";

/** One call of a signing tool, as the spend path sees it. */
export interface SpendRequest {
  tool: string;
  /** Stands in the journal for the summary, if the call is refused before it has a plan. */
  asked: string;
  /** Equal for calls that mean the same, however they were spelt. */
  fingerprint: string;
  /** The contacts, where a name in the call was looked up in them. */
  contacts?: readonly Contact[];
  idempotencyKey?: string;
  happensOnce?: boolean;
  dryRun: boolean;
  /** The arguments as the guardrails left them, for a server to carry out once they are approved. */
  given?: Record<string, unknown>;
  /** The approved operation that this call carries out, when no caller has made it. */
  carriesOut?: string;
  /** The run of a standing order that this call makes, when no caller has made it. */
  run?: RunId;
  /** May run more than once: a plan is rebuilt after approval and after an interruption. */
  plan(planning: Planning): Promise<Plan>;
}
