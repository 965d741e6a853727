import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { PurserError } from "../../core/errors.ts";
import { copySqlite, isDamaged } from "../../core/sqlite.ts";
import { stopSpendingOrders } from "../orders/progress.ts";
import { contactRecords, keepContacts } from "./contacts.ts";
import { copyIntoPostgres, copyTables, tablesOf } from "./copy.ts";
import type { Database, Query } from "./database.ts";
import { JournalLost } from "./errors.ts";
import type { HomeMark } from "./mark.ts";
import { type JournalPlace, openDatabase, postgresMark } from "./open-database.ts";
import { getRecord, POLICY_KEY, putRecord, SWITCHES } from "./owner-records.ts";
import { type Pause, putPause, readPause } from "./pause.ts";
import { closedApproval, lapsesAt, type Operation } from "./records.ts";
import { records, saveOperation } from "./rows.ts";
import { journalPath, SqliteDatabase, sqliteMark } from "./sqlite-database.ts";
import { indexOldOperations } from "./upgrade.ts";

// A backup is a SQLite journal, whichever database it came from.

export interface Contents {
  operations: number;
  /** When the newest operation was asked for. */
  newestAt?: number;
}

export interface Recovery extends Contents {
  /** Where the journal that was there has been kept. */
  keptAt?: string;
  /** The signatures that it had and the new one lacks. Undefined if it could not be read. */
  forgotten?: string[];
}

async function use<T>(database: Database, mode: "read" | "write", work: (query: Query) => Promise<T>): Promise<T> {
  try {
    return await database[mode](work);
  } finally {
    await database.close();
  }
}

const readFile = <T>(path: string, work: (query: Query) => Promise<T>): Promise<T> =>
  use(new SqliteDatabase(path), "read", work);

/** Gives `work` new paths in `parent`, and removes whatever is left there. */
async function withScratch<T>(parent: string, work: (newPath: () => string) => Promise<T>): Promise<T> {
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(parent, "journal-scratch-"));
  let count = 0;
  try {
    return await work(() => join(folder, `${count++}.db`));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function contentsOf(query: Query): Promise<Contents> {
  const [row] = await query<{ count: number }>("SELECT count(*) AS count FROM operations");
  const [newest] = await records<Operation>(query, "SELECT record FROM operations ORDER BY seq DESC LIMIT 1");
  return { operations: row?.count ?? 0, newestAt: newest?.createdAt };
}

async function signaturesOf(query: Query): Promise<string[]> {
  const sql = "SELECT signature FROM transactions WHERE state IN ('pending', 'confirmed') AND signature IS NOT NULL";
  return (await query<{ signature: string }>(sql)).map(({ signature }) => signature);
}

/** Copies a journal's file without changing it. False if it is no journal, or is damaged. */
function copyJournal(from: string, to: string): boolean {
  try {
    return existsSync(from) && copySqlite(from, to, "operations");
  } catch (error) {
    if (isDamaged(error)) return false;
    throw error;
  }
}

async function dump(journal: Query, scratch: string, file: string): Promise<void> {
  await use(new SqliteDatabase(scratch), "write", async (copy) => copyTables(await tablesOf(copy), journal, copy));
  copySqlite(scratch, file, "operations");
}

/** Writes one consistent state of the journal to a new file, while servers go on. */
export async function backUp(place: JournalPlace, file: string): Promise<Contents> {
  if (existsSync(file) || !existsSync(dirname(file)))
    throw new PurserError("INVALID_INPUT", `${file} exists, or its folder does not.`, "Name a new file in a folder.");
  return withScratch(dirname(file), async (newPath) =>
    use(await openDatabase(place), "read", async (query) => {
      await dump(query, newPath(), file);
      return contentsOf(query);
    }),
  );
}

/** A request in an older copy may have been declined or paid since, and so may one that was still being signed. */
async function accept(query: Query, mark: HomeMark, pause: Pause | undefined): Promise<() => void> {
  if (pause) await putPause(query, pause);
  const sql = "SELECT record FROM operations WHERE state IN ('awaiting', 'approved', 'active')";
  const { newestAt = 0 } = await contentsOf(query);
  for (const operation of await records<Operation>(query, sql)) {
    const closed = operation.approval?.terms && closedApproval(operation.approval);
    if (!closed && operation.state !== "active") continue;
    const approval = closed ? { ...closed, expiresAt: 0 } : operation.approval;
    const wasOpen = (lapsesAt(operation) ?? newestAt) >= newestAt;
    await saveOperation(query, { ...operation, approval, isRestored: wasOpen || undefined });
  }
  await stopSpendingOrders(query);
  return mark.accept(query);
}

const keepingPath = (home: string): string =>
  join(home, `journal-kept-${new Date().toISOString().replace(/[-:.]/g, "")}.db`);

/**
 * A running server keeps the old files open, so the new journal must share none of them. The `-shm` file holds their
 * locks, and moves too: without it, a server's checkpoint could cut the kept journal while it is being read.
 */
function moveAside(home: string): string | undefined {
  const [path, keptAt] = [journalPath(home), keepingPath(home)];
  const present = ["", "-wal", "-shm"].filter((suffix) => existsSync(path + suffix));
  for (const suffix of present) renameSync(path + suffix, keptAt + suffix);
  return present.includes("") ? keptAt : undefined;
}

/** Puts `source` in the journal's place, or with none, what can still be read of the journal. */
async function replaceSqlite(home: string, newPath: () => string, source?: string): Promise<string | undefined> {
  const keptAt = moveAside(home);
  let staged = source ?? newPath();
  if (!source && keptAt && !copyJournal(keptAt, staged)) staged = newPath();
  const former = newPath();
  const isReadable = source && keptAt && copyJournal(keptAt, former);
  const contacts = isReadable ? await readFile(former, contactRecords).catch(() => []) : [];
  const pause = isReadable ? await readFile(former, readPause).catch(() => undefined) : undefined;
  const remember = await use(new SqliteDatabase(staged), "write", async (query) => {
    await keepContacts(query, contacts);
    return accept(query, sqliteMark(home), pause);
  });
  const whole = newPath();
  copySqlite(staged, whole, "operations");
  renameSync(whole, journalPath(home));
  remember();
  return keptAt;
}

/** In one transaction, so that nothing is written between the keeping and the replacing. */
async function replacePostgres(
  home: string,
  url: string,
  newPath: () => string,
  source?: string,
): Promise<string | undefined> {
  const { PostgresDatabase } = await import("./postgres-database.ts");
  let keptAt: string | undefined;
  const remember = await use(new PostgresDatabase(url), "write", async (query) => {
    if (source && (await contentsOf(query)).operations > 0) {
      keptAt = keepingPath(home);
      await dump(query, newPath(), keptAt);
    }
    // The policy in force is no part of the history that goes back, as `policy.json` is not.
    const policy = await getRecord(query, SWITCHES, POLICY_KEY);
    const contacts = source ? await contactRecords(query) : [];
    const pause = await readPause(query);
    if (source) await readFile(source, (copy) => copyIntoPostgres(copy, query));
    await keepContacts(query, contacts);
    if (policy) await putRecord(query, { collection: SWITCHES, key: POLICY_KEY, value: policy });
    return accept(query, postgresMark(home, url), pause);
  });
  remember();
  return keptAt;
}

const replace = ({ home, databaseUrl }: JournalPlace, newPath: () => string, source?: string) =>
  databaseUrl ? replacePostgres(home, databaseUrl, newPath, source) : replaceSqlite(home, newPath, source);

/** Makes a backup the journal. The one that is there is kept in the home folder. */
export function restore(place: JournalPlace, file: string): Promise<Recovery> {
  return withScratch(place.home, async (newPath) => {
    const [source, former] = [newPath(), newPath()];
    if (!copyJournal(file, source)) {
      const remedy = "Name a file made by purser journal backup, or a journal.db. Nothing was changed.";
      throw new PurserError("INVALID_INPUT", `${file} is missing, damaged or no journal.`, remedy);
    }
    // A running server would not do this, since it has the journal open already.
    const copy = new SqliteDatabase(source);
    await indexOldOperations(copy).finally(() => copy.close());
    const [contents, signatures] = [await readFile(source, contentsOf), new Set(await readFile(source, signaturesOf))];
    const keptAt = await replace(place, newPath, source);
    const before =
      keptAt && copyJournal(keptAt, former) ? await readFile(former, signaturesOf).catch(() => undefined) : undefined;
    return { ...contents, keptAt, forgotten: before?.filter((signature) => !signatures.has(signature)) };
  });
}

/** Goes on with what is left of a lost journal, or with an empty one. A sound journal is left as it is. */
export async function initialise(place: JournalPlace): Promise<Recovery & { wasLost: boolean }> {
  const contents = async (): Promise<Contents> => use(await openDatabase(place), "read", contentsOf);
  try {
    return { ...(await contents()), wasLost: false };
  } catch (error) {
    if (!(error instanceof JournalLost)) throw error;
  }
  const keptAt = await withScratch(place.home, (newPath) => replace(place, newPath));
  return { ...(await contents()), keptAt, wasLost: true };
}
