import { visibleLine } from "../core/untrusted.ts";
import type { Entry } from "../spend/journal/journal.ts";
import { mayHavePaid, type Operation, statusOf } from "../spend/journal/records.ts";
import type { JournalStatus } from "../spend/outcome.ts";

/** Where an operation stands, in the owner's words. A result's `message` is for the model, and is never shown. */
export interface Standing {
  label: string;
  tone?: "good" | "warn" | "bad";
  meaning: string;
}

export const STANDINGS: Record<JournalStatus, Standing> = {
  needs_approval: { label: "Waiting for you", tone: "warn", meaning: "Nothing is signed until you approve it." },
  approved: {
    label: "Approved",
    tone: "warn",
    meaning: "Nothing has been sent yet. Purser sends it as soon as a server with this wallet is running.",
  },
  pending: { label: "Pending", tone: "warn", meaning: "It is under way, and the network has not confirmed it yet." },
  confirmed: { label: "Confirmed", tone: "good", meaning: "The network has confirmed it." },
  failed: { label: "Failed", tone: "bad", meaning: "It reached the network and failed there. The fee was paid." },
  refused: { label: "Refused", tone: "bad", meaning: "Purser would not sign it, so nothing was sent." },
  declined: { label: "Declined", meaning: "It will not be signed." },
  lapsed: { label: "Lapsed", meaning: "The request ran out of time, and will not be signed." },
  expired: { label: "Expired", meaning: "The network did not take it in time, and now never will." },
  not_sent: { label: "Not sent", meaning: "It stopped before anything was sent." },
};

const PARTLY_DONE: Standing = {
  label: "Partly done",
  tone: "warn",
  meaning: "Some of it is confirmed. The rest was not sent, and is not sent unless the assistant asks again.",
};

const AWAITS_CALL: Standing = {
  ...STANDINGS.approved,
  meaning: "Nothing has been sent yet. Purser sends it when the assistant asks again.",
};

const FORGOTTEN: Standing = {
  label: "Unknown",
  tone: "warn",
  meaning: "The journal was restored from before this ended, so it may have been paid.",
};

const SAVED: Standing = { label: "Saved", tone: "good", meaning: "Your choice is stored. Nothing was signed." };
const SIGNED: Standing = { label: "Signed", tone: "good", meaning: "The message is signed. Nothing was sent." };

const PLACED: Standing = {
  label: "Order placed",
  tone: "good",
  meaning: "Nothing was signed. Each run of the order is an operation of its own.",
};

export function standingOf(operation: Operation): Standing {
  const status = statusOf(operation);
  if (operation.isChoice && status === "confirmed") return SAVED;
  if (operation.isMessage) return SIGNED;
  if (operation.placesOrder && status === "confirmed") return PLACED;
  if (mayHavePaid(operation)) return FORGOTTEN;
  if (status === "approved" && !operation.approval?.call) return AWAITS_CALL;
  const isOpen = status === "needs_approval" || status === "approved" || status === "pending";
  return operation.partlyDone && !isOpen ? PARTLY_DONE : STANDINGS[status];
}

/** Why it was refused or failed. A refusal is stored after its code, which is for programs. */
export function causeOf({ operation, transactions }: Entry): string | undefined {
  const failure = transactions.slice(operation.runStart).findLast(({ error }) => error)?.error;
  return operation.error?.replace(/^[A-Z_]+: /, "") ?? (failure && `${failure[0]?.toUpperCase()}${failure.slice(1)}.`);
}

const PLACES = { host: "in the host", page: "on the page", terminal: "in a terminal" };

/** "approved on the page by user:treasury" */
export function wordDecision({ state, approval }: Operation): string | undefined {
  if (!approval?.decidedBy) return undefined;
  const who = approval.decider ? ` by ${visibleLine(approval.decider)}` : "";
  return `${state === "declined" ? "declined" : "approved"} ${PLACES[approval.decidedBy]}${who}`;
}
