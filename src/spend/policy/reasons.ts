import type { AuthorityChange } from "../effects/authority-changes.ts";
import type { OwnerRecord } from "../journal/owner-records.ts";
import type { Shortfall } from "../journal/shortfalls.ts";
import type { NoPrice } from "./dollar-prices.ts";
import type { Unpriced } from "./dollars.ts";

/**
 * Why an operation may not go ahead unasked. Plain JSON, because the journal keeps it. `figures` may drift between
 * an approval and its use, since the approved terms bound them; a change in anything else makes it another reason.
 */
export type Reason = Cause & {
  /** Of a risk in a transaction built elsewhere: the SHA-256 of its instructions. */
  instructions?: string;
};

type Cause =
  | { kind: "no-policy" }
  | { kind: "no-limit"; token: string }
  /** `token` may be `USD`. With `caller`, the limit is that caller's. */
  | { kind: "over-operation-limit"; token: string; caller?: string; figures: { amount: string; limit: string } }
  | { kind: "over-daily-limit"; token: string; caller?: string; figures: { amount: string; limit: string } }
  /** With `isEarlier`, the token left before this operation, and has yet to be counted in dollars. */
  | { kind: "no-dollar-price"; token: string; figures: { why: Unpriced["why"]; isEarlier: boolean } }
  | { kind: "over-fee"; figures: { fee: string; limit: string } }
  | { kind: "unlisted-recipients"; addresses: string[] }
  | { kind: "named-recipients"; addresses: string[] }
  | { kind: "over-slippage"; figures: { bps: number; limit: number } }
  | { kind: "over-price-impact"; figures: { percent: number; limit: number } }
  | { kind: "unknown-price-impact" }
  /** The quote against an independent price, in dollars. */
  | { kind: "under-market-price"; figures: { sold: string; bought: string; limit: number } }
  | { kind: "no-market-price"; token: string; figures: { why: NoPrice } }
  | { kind: "unlisted-purchase"; token: string }
  | { kind: "issuer-exposed"; token: string; power: string }
  | { kind: "shared-account-exposed"; account: string }
  | { kind: "earlier-shortfall"; shortfall: Shortfall }
  | { kind: "unknown-program"; program: string; name?: string }
  | { kind: "authority-change"; change: AuthorityChange }
  /** `act` is the decoded instruction in words, without its subject: "freeze token account …". */
  | { kind: "authority-use"; act: string }
  | { kind: "multisig-signature"; multisig: string; act: string }
  | { kind: "sweep"; from: string; to: string }
  | { kind: "durable-nonce" }
  | { kind: "possible-retry"; operationId: string; figures?: { stands: "open" | "done" } }
  | { kind: "declined-recipients"; addresses: string[] }
  /** A plan's own `concerns` and `doubts`, in its author's words. */
  | { kind: "concern"; topic: string; figures: { text: string } }
  | { kind: "doubt"; text: string }
  | { kind: "owners-choice"; record: OwnerRecord }
  /** `digest` is the SHA-256 of the text, so that an approval covers no other. */
  | { kind: "message-signature"; digest: string }
  | { kind: "unanswered-payment"; operationId: string }
  | { kind: "outside-order"; bound: "amount" | "rent" | "fee" | "recipient" }
  | { kind: "contact-in-policy"; name: string }
  /** Not reasons to ask, but what the owner is told of a request that has been judged before. */
  | { kind: "now-allowed" }
  | { kind: "changed-since-approval" };

/** Only its author can tell the figures in a plan's concern from the rest, so every number is taken for one. */
export const concern = (text: string): Reason => ({
  kind: "concern",
  topic: text.replace(/\b\d+(\.\d+)?\b/g, "#"),
  figures: { text },
});

const withoutFigures = (reason: Reason): string => JSON.stringify({ ...reason, figures: undefined });

/** An approval answers only the reasons that it showed. */
export function areAmong(reasons: Reason[], shown: Reason[]): boolean {
  const known = new Set(shown.map(withoutFigures));
  return reasons.every((reason) => known.has(withoutFigures(reason)));
}
