import { readFileSync, statSync } from "node:fs";
import { parseAddress } from "../core/address.ts";
import { type AddressBook, type ContactChange, wordChange } from "../core/address-book.ts";
import { parseContactName } from "../core/contact-name.ts";
import { PurserError } from "../core/errors.ts";
import { changesMeaning, policyEffects, removalOf } from "../owner/contacts.ts";
import { changeContacts, readContacts } from "../spend/journal/contacts.ts";
import { readContactList } from "../tools/payouts/contact-list.ts";
import { ask } from "./ask.ts";
import type { CommandModule, Invocation } from "./command.ts";
import { withJournal } from "./owner.ts";

const MOST_MEGABYTES = 8;

/** A name decides where money goes, so a host that can run commands must not be able to set one. */
async function change(invocation: Invocation, plan: (book: AddressBook) => Promise<ContactChange[]>): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const remedy = "The wallet's owner must run this in a terminal of their own. Nothing was changed.";
    throw new PurserError("FORBIDDEN", "Contacts are changed only in an interactive terminal.", remedy);
  }
  const { settings } = invocation.configuration();
  return withJournal(invocation, async (journal) => {
    const changes = await plan(await journal.read(readContacts));
    const effects = await policyEffects({ journal, settings }, changes);
    // What needs a second look comes last, next to the question.
    const weighty = changes.filter(changesMeaning);
    for (const one of [...changes.filter((one) => !changesMeaning(one)), ...weighty]) console.log(wordChange(one));
    for (const effect of effects) console.log(effect);
    if (weighty.length + effects.length > 0 && (await ask("Go ahead? Type yes or no: ")) !== "yes") {
      console.log("Nothing was changed.");
      return 1;
    }
    await journal.write((query) => changeContacts(query, changes));
    console.log("Done.");
    return 0;
  });
}

function readFile(path: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new PurserError("NOT_FOUND", "There is no such file.", "Check its name and its ending.");
  if (stats.size > MOST_MEGABYTES * 1024 * 1024)
    throw new PurserError("INVALID_INPUT", `The file is larger than ${MOST_MEGABYTES} MB.`, "Keep only two columns.");
  return readFileSync(path);
}

export const add: CommandModule = {
  run: (invocation, name: string, address: string) =>
    change(invocation, async (book) =>
      book.changesFor([{ name: parseContactName(name), address: parseAddress(address) }]),
    ),
};

export const remove: CommandModule = {
  run: (invocation, name: string) => change(invocation, async (book) => [removalOf(book, name)]),
};

export const importFile: CommandModule = {
  run: (invocation, path: string) =>
    change(invocation, async (book) => {
      const { contacts, passedOver } = await readContactList(readFile(path));
      if (passedOver.length > 0) console.log(`Lines passed over, as they hold no contact: ${passedOver.join(", ")}.`);
      return book.changesFor(contacts);
    }),
};

export const list: CommandModule = {
  async run(invocation, { json }: { json?: boolean }) {
    const { contacts } = await withJournal(invocation, (journal) => journal.read(readContacts));
    if (json) console.log(JSON.stringify(contacts, ["name", "address"], 2));
    else if (contacts.length === 0) console.log("There are no contacts. Add one: purser contacts add NAME ADDRESS");
    else for (const { name, address } of contacts) console.log(`${address.padEnd(44)}  ${name}`);
  },
};
