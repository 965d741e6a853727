import { messageOf, PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";

const LOSSES = {
  missing: "is missing",
  empty: "is empty",
  damaged: "is damaged",
  replaced: "has been replaced by another, or by an older copy",
  older: "has been rolled back to an older copy",
};

export type Loss = keyof typeof LOSSES;

/** The journal no longer holds what was written to it. Only the owner can say how to go on. */
export class JournalLost extends PurserError {
  constructor(loss: Loss) {
    super(
      "JOURNAL_UNAVAILABLE",
      `The journal ${LOSSES[loss]}, so Purser cannot tell what it has paid, and signs nothing.`,
      "The owner can put it back and restart, or run `purser journal restore FILE` with a backup, or `purser journal init` to go on without what was lost.",
    );
  }
}

/** The journal was restored or begun anew under a running call. */
export class Forgotten extends PurserError {
  constructor() {
    super(
      "JOURNAL_UNAVAILABLE",
      "The owner replaced the journal while this operation was under way, and it is no longer followed.",
      "A repeat could pay again, so first check with get_activity what has been paid.",
    );
  }
}

/** Any failure of the journal, as an error for the user. */
export function unavailable(error: unknown): PurserError {
  if (error instanceof PurserError) return error;
  return new PurserError(
    "JOURNAL_UNAVAILABLE",
    `The journal cannot be used (${cleanText(messageOf(error), 160)}).`,
    "Check that PURSER_HOME is writable and has space, or that PURSER_DATABASE_URL can be reached.",
  );
}

export function busy(): PurserError {
  return new PurserError(
    "JOURNAL_UNAVAILABLE",
    "The journal is locked by another program, or did not answer in time.",
    "Close whatever holds it, such as a database browser, and repeat the call.",
  );
}
