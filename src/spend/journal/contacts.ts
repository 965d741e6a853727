import { randomUUID } from "node:crypto";
import { parseAddress } from "../../core/address.ts";
import {
  AddressBook,
  type Contact,
  type ContactChange,
  FORMER_MATTERS_MS,
  quoteName,
} from "../../core/address-book.ts";
import { now } from "../../core/clock.ts";
import { nameKey, parseContactName } from "../../core/contact-name.ts";
import { PurserError } from "../../core/errors.ts";
import type { Query } from "./database.ts";
import { getRecord, listRecords, type OwnerRecord, putRecord, SWITCHES } from "./owner-records.ts";

export const CONTACTS = "contacts";
export const MOST_CONTACTS = 10_000;

/** A removed contact stays with no address, so that adding it again counts as a change of meaning. */
interface StoredContact extends Omit<Contact, "address"> {
  version: 1;
  address: string | null;
}

const EMPTY = new AddressBook();

/** Every change stores a new random revision, so an unchanged book costs one row to read. */
let latest: { revision: string; book: AddressBook } | undefined;

const noteRevision = (query: Query): Promise<void> =>
  putRecord(query, { collection: SWITCHES, key: CONTACTS, value: randomUUID() });

export async function readContacts(query: Query): Promise<AddressBook> {
  const revision = await getRecord<string>(query, SWITCHES, CONTACTS);
  if (revision === undefined) return EMPTY;
  if (latest?.revision === revision) return latest.book;
  const stored = (await listRecords<StoredContact>(query, CONTACTS)).map(({ value }) => value);
  if (stored.some(({ version }) => version !== 1))
    throw new PurserError("UNSUPPORTED", "A newer release stored the contacts.", "Upgrade Purser on this machine.");
  const book = new AddressBook(
    stored.flatMap(({ name, address, former, earlier }) => (address ? { name, address, former, earlier } : [])),
  );
  latest = { revision, book };
  return book;
}

function assertAllowed(book: AddressBook, changes: ContactChange[]): void {
  const stale = changes.find(({ name, replaces }) => (book.find(name)?.address ?? null) !== replaces);
  if (stale) {
    const problem = `The contact ${quoteName(stale.name)} was changed meanwhile, so nothing was saved.`;
    throw new PurserError("INVALID_INPUT", problem, "Look at it, and try again.");
  }
  const saved = book.changesFor(
    changes.flatMap(({ name, address }) =>
      address === null ? [] : { name: parseContactName(name), address: parseAddress(address) },
    ),
  );
  if (book.contacts.length + saved.filter(({ replaces }) => replaces === null).length > MOST_CONTACTS)
    throw new PurserError("INVALID_INPUT", `There can be at most ${MOST_CONTACTS} contacts.`, "Remove some first.");
}

/** Run under the journal's write lock, where the checks hold against every other process. */
export async function changeContacts(query: Query, changes: ContactChange[]): Promise<void> {
  assertAllowed(await readContacts(query), changes);
  for (const { name, address, replaces } of changes) {
    const key = nameKey(name);
    const stored = await getRecord<StoredContact>(query, CONTACTS, key);
    const ended = replaces !== null && replaces !== address ? { address: replaces, until: now() } : [];
    const [former, ...older] = [ended, stored?.former ?? [], stored?.earlier ?? []].flat();
    const earlier = older.filter(({ until }) => until >= now() - FORMER_MATTERS_MS);
    const value: StoredContact = { version: 1, name, address, former, earlier };
    await putRecord(query, { collection: CONTACTS, key, value });
  }
  await noteRevision(query);
}

/** A change as a plan's `record`. What it replaces is part of it, so an approval does not outlive that. */
export const contactRecord = (change: ContactChange): OwnerRecord<ContactChange> => ({
  collection: CONTACTS,
  key: nameKey(change.name),
  value: change,
});

/** Stores a choice that the owner has approved. */
export const storeChoice = (query: Query, record: OwnerRecord): Promise<void> =>
  record.collection === CONTACTS ? changeContacts(query, [record.value as ContactChange]) : putRecord(query, record);

/** The contacts as they are stored, removed ones included. */
export const contactRecords = (query: Query): Promise<OwnerRecord[]> => listRecords(query, CONTACTS);

/** Puts these in place of a restored journal's own, so that no name goes back to an old address. None change nothing. */
export async function keepContacts(query: Query, kept: OwnerRecord[]): Promise<void> {
  if (kept.length === 0) return;
  await query("DELETE FROM owner_records WHERE collection = ?", CONTACTS);
  for (const record of kept) await putRecord(query, record);
  await noteRevision(query);
}
