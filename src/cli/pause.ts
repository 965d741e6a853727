import { PurserError } from "../core/errors.ts";
import { localUser } from "../spend/approval/decide.ts";
import { pauseSigning, resumeSigning } from "../spend/journal/pause.ts";
import type { CommandModule } from "./command.ts";
import { withJournal } from "./owner.ts";

/** Stopping moves no money, so it needs no terminal. */
export const pause: CommandModule = {
  async run(invocation) {
    await withJournal(invocation, (journal) => journal.write((query) => pauseSigning(query, localUser())));
    console.log("Signing is paused on every server that uses this journal. What was already sent can still land.");
    console.log("To go on, run: purser resume");
  },
};

export const resume: CommandModule = {
  async run(invocation) {
    if (!process.stdin.isTTY || !process.stdout.isTTY)
      throw new PurserError(
        "FORBIDDEN",
        "Only the owner can resume.",
        "Run this in an interactive terminal of your own.",
      );
    await withJournal(invocation, (journal) => journal.write(resumeSigning));
    console.log("Signing is on again. Approved requests that have not lapsed will now be carried out.");
  },
};
