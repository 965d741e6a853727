import { expect } from "vitest";
import { changeContacts, readContacts } from "../../src/spend/journal/contacts.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";

/** Sets names as the owner's commands do. Null removes one. */
export const setContacts = (purser, wanted) =>
  withJournal(purser, (journal) =>
    journal.write(async (query) => {
      const book = await readContacts(query);
      const changeOf = ([name, address]) => ({ name, address, replaces: book.find(name)?.address ?? null });
      await changeContacts(query, Object.entries(wanted).map(changeOf));
    }),
  );

/** Approves a request, lets the server carry it out, and gives the status that it then comes to. */
export async function approve(purser, { operationId }) {
  await decideAsOwner(purser, operationId, true, { carried: true });
  const status = async () => (await purser.call("get_operations", { operationId })).operations[0].status;
  await expect.poll(status, { timeout: 60_000 }).not.toMatch(/^(approved|pending)$/);
  return status();
}
