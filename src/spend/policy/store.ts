import { hostname } from "node:os";
import { isDeepStrictEqual } from "node:util";
import type { AddressBook } from "../../core/address-book.ts";
import { PurserError } from "../../core/errors.ts";
import { NETWORKS, type Network } from "../../core/networks.ts";
import { saveFile } from "../../core/save-file.ts";
import { readContacts } from "../journal/contacts.ts";
import type { Query } from "../journal/database.ts";
import type { Journal } from "../journal/journal.ts";
import type { JournalPlace } from "../journal/open-database.ts";
import { getRecord, POLICY_KEY, putRecord, SWITCHES } from "../journal/owner-records.ts";
import { namesIn, type Policy, parsePolicyFile, policyOf, policyPath, readPolicyText } from "./load-policy.ts";
import type { PolicyNotice } from "./notices.ts";
import { digestOf, isReplaced, NOTHING_SHARED, type SharedPolicy, withFile, withSaved } from "./shared-policy.ts";
import { strictest } from "./strictest.ts";

/** The policy is kept with the journal: in PostgreSQL, or else in the home folder's `policy.json`. */
export interface PolicyStore {
  journal: Journal;
  settings: JournalPlace;
}

export interface StoredPolicy {
  place: "file" | "database";
  /** Undefined where there is no policy. */
  text: string | undefined;
  /** Other texts that bind too, while servers' files differ. */
  others: string[];
  /** Names what was read, for `savePolicy`. Empty where there is no policy. */
  basis: string;
  notices: PolicyNotice[];
  /** The contacts, read only where the policy names one. */
  book?: AddressBook;
}

const serverOf = (home: string): string => `${hostname()}:${policyPath(home)}`;

const isSame = (a: string, b: string): boolean => a === b || isDeepStrictEqual(parsePolicyFile(a), parsePolicyFile(b));

function stored(place: StoredPolicy["place"], texts: string[], notices: PolicyNotice[] = []): StoredPolicy {
  const [text, ...others] = texts;
  return { place, text, others, notices, basis: text === undefined ? "" : digestOf(texts.join("\0")) };
}

function fromFile(home: string): StoredPolicy {
  const text = readPolicyText(home);
  return stored("file", text === undefined ? [] : [text]);
}

function fromDatabase(shared: SharedPolicy): StoredPolicy {
  const { saved } = shared;
  const differing = shared.files.filter(({ text }) => saved === undefined || !isSame(text, saved));
  const binding = differing.filter((file) => !isReplaced(shared, file));
  const ignored = differing.filter((file) => !binding.includes(file));
  const all = [...new Set([...(saved === undefined ? [] : [saved]), ...binding.map(({ text }) => text)])];
  const texts = all.filter((text, index) => !all.slice(0, index).some((earlier) => isSame(earlier, text)));
  const notices: PolicyNotice[] = [];
  if (texts.length > 1)
    notices.push({ kind: "files-differ", servers: binding.map(({ server }) => server), isSaved: saved !== undefined });
  if (ignored.length > 0) notices.push({ kind: "files-replaced", servers: ignored.map(({ server }) => server) });
  return stored("database", texts, notices);
}

async function getShared(query: Query): Promise<SharedPolicy> {
  const shared = (await getRecord<SharedPolicy>(query, SWITCHES, POLICY_KEY)) ?? NOTHING_SHARED;
  if (shared.version === 1) return shared;
  throw new PurserError("POLICY_REFUSED", "A newer release stored the policy.", "Upgrade Purser on this machine.");
}

const putShared = (query: Query, value: SharedPolicy): Promise<void> =>
  putRecord(query, { collection: SWITCHES, key: POLICY_KEY, value });

/** By the database's clock, so that a replica with a wrong one cannot take the others for stopped. */
async function timeOf(query: Query): Promise<number> {
  const [row] = await query<{ time: number }>("SELECT (extract(epoch FROM now()) * 1000)::bigint AS time");
  return row?.time ?? 0;
}

/** A file that does not parse throws, and so stops its own server and no other. */
async function withOwnFile(query: Query, shared: SharedPolicy, home: string): Promise<SharedPolicy> {
  const text = readPolicyText(home);
  if (text !== undefined && !shared.files.some((file) => file.text === text))
    policyOf(text, "unknown", await readContacts(query));
  return withFile(shared, serverOf(home), text, await timeOf(query));
}

/** Until a server has stored a policy, this machine's file stands for it. */
async function sharedOrOwn(query: Query, home: string): Promise<SharedPolicy> {
  const shared = await getShared(query);
  return shared.saved === undefined && shared.files.length === 0 ? withOwnFile(query, shared, home) : shared;
}

async function withBook(journal: Journal, policy: StoredPolicy): Promise<StoredPolicy> {
  const hasNames = [policy.text ?? [], policy.others].flat().some((text) => namesIn(text).length > 0);
  return hasNames ? { ...policy, book: await journal.read(readContacts) } : policy;
}

/** The policy in force, for the owner. It stores nothing, so that a file on the owner's own machine binds no server. */
export async function readPolicy({ journal, settings }: PolicyStore): Promise<StoredPolicy> {
  if (!settings.databaseUrl) return withBook(journal, fromFile(settings.home));
  return withBook(journal, fromDatabase(await journal.read((query) => sharedOrOwn(query, settings.home))));
}

/** The policy in force, for a server that signs: its own file is first brought up to date in the database. */
export async function syncPolicy({ journal, settings: { home, databaseUrl } }: PolicyStore): Promise<StoredPolicy> {
  if (!databaseUrl) return fromFile(home);
  const current = await journal.read(async (query) => {
    const shared = await getShared(query);
    return (await withOwnFile(query, shared, home)) === shared ? shared : undefined;
  });
  if (current) return fromDatabase(current);
  const synced = await journal.write(async (query) => {
    const shared = await withOwnFile(query, await getShared(query), home);
    await putShared(query, shared);
    return shared;
  });
  return fromDatabase(synced);
}

/** Replaces the policy, unless it has changed since `basis` was read. Saving the same twice is no conflict. */
export async function savePolicy(store: PolicyStore, text: string, basis: string): Promise<"saved" | "stale"> {
  const { home, databaseUrl } = store.settings;
  const isStale = (found: StoredPolicy): boolean => found.basis !== basis && found.basis !== digestOf(text);
  const { book } = await withBook(store.journal, stored("file", [text]));
  for (const network of NETWORKS) policyOf(text, network, book);
  if (!databaseUrl) {
    if (isStale(fromFile(home))) return "stale";
    saveFile(policyPath(home), text);
    return "saved";
  }
  return store.journal.write(async (query) => {
    const shared = await sharedOrOwn(query, home);
    if (isStale(fromDatabase(shared))) return "stale";
    await putShared(query, withSaved(shared, text));
    return "saved";
  });
}

export function policyOn({ text, others, notices, book }: StoredPolicy, network: Network): Policy {
  const policy = others
    .map((other) => policyOf(other, network, book))
    .reduce((a, b) => strictest(a, b), policyOf(text, network, book));
  return { ...policy, notices };
}

/** Read for every operation, so that a change applies at once. */
export async function loadPolicy(store: PolicyStore, network: Network): Promise<Policy> {
  return policyOn(await withBook(store.journal, await syncPolicy(store)), network);
}
