import { randomUUID } from "node:crypto";
import { closeSync, constants, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { messageOf, PurserError } from "../../core/errors.ts";
import { log } from "../../core/log.ts";
import type { Database, Query, Wallets } from "./database.ts";
import { JournalLost } from "./errors.ts";

// A journal cannot vouch for itself. So each home folder counts its writes twice, in the journal and in a small file
// of its own, and a journal whose count is lower than the file's has lost something.

const VERSION = 1;
/** The file is overwritten in place, at one length and within one sector, so that a crash never leaves half of it. */
const FILE_BYTES = 160;

const markSchema = z.object({
  version: z.literal(VERSION),
  /** The home folder's row in `home_marks`. */
  id: z.string(),
  writes: z.number(),
  /** When the owner last ran `purser journal init` or `restore`, or 0. */
  acceptedAt: z.number(),
});

type Mark = z.infer<typeof markSchema>;

function readMark(path: string): Mark | undefined {
  let stored: { version?: unknown } | null;
  try {
    stored = JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
  if (Number(stored?.version) > VERSION)
    throw new PurserError("UNSUPPORTED", `${path} was written by a later release.`, "Update Purser.");
  return markSchema.safeParse(stored).data;
}

function writeMark(path: string, mark: Mark): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    writeSync(file, `${JSON.stringify(mark).padEnd(FILE_BYTES - 1)}\n`, 0);
  } finally {
    closeSync(file);
  }
}

async function storedMark(query: Query, id: string): Promise<Mark> {
  const [row] = await query<{ writes: number | null; accepted: number | null }>(
    `SELECT (SELECT writes FROM home_marks WHERE id = ?) AS writes,
            (SELECT max(accepted_at) FROM acceptances) AS accepted`,
    id,
  );
  return { version: VERSION, id, writes: row?.writes ?? 0, acceptedAt: row?.accepted ?? 0 };
}

/** The count is read back, because another wallet of this folder may have raised it since the write began. */
async function countWrite(query: Query, id: string): Promise<Mark> {
  const sql =
    "INSERT INTO home_marks (id, writes) VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET writes = home_marks.writes + 1";
  await query(sql, id);
  return storedMark(query, id);
}

/** What one home folder knows of one journal. */
export class HomeMark {
  private readonly path: string;
  private readonly isShared: boolean;
  /** Kept in memory too, for a file that is deleted with the journal or cannot be written. */
  private last?: Mark;
  private hasWarned = false;

  /** `isShared`: other home folders use the journal, so the owner may accept a loss from one of those. */
  constructor(path: string, isShared: boolean) {
    this.path = path;
    this.isShared = isShared;
  }

  /** When the owner last accepted the journal, or undefined if this folder has never known one. */
  acceptedAt(): number | undefined {
    return this.known()[0]?.acceptedAt;
  }

  /** The same database, but every transaction first proves that nothing has been lost. */
  guard(database: Database): Database {
    const write = async <T>(work: (query: Query) => Promise<T>, only?: Wallets): Promise<T> => {
      const [result, mark] = await database.write(async (query) => {
        const { id } = await this.check(query);
        // Counted last: the folder's other wallets wait for its row from then until the commit.
        return [await work(query), await countWrite(query, id)] as const;
      }, only);
      this.remember(mark);
      return result;
    };
    return {
      write,
      read: async (work) => {
        if (!this.last && !readMark(this.path)) await write(async () => {});
        return database.read(async (query) => {
          await this.check(query);
          return work(query);
        });
      },
      close: () => database.close(),
    };
  }

  /** Within a write: takes the journal as it now stands. Call the result once that journal is in place. */
  async accept(query: Query): Promise<() => void> {
    const stored = await storedMark(query, randomUUID());
    const acceptedAt = Math.max(Date.now(), stored.acceptedAt + 1, (this.acceptedAt() ?? 0) + 1);
    await query("INSERT INTO acceptances (accepted_at) VALUES (?)", acceptedAt);
    const mark = await countWrite(query, stored.id);
    return () => this.remember(mark);
  }

  /** The file's mark, and this process's where it says more. */
  private known(): Mark[] {
    const [filed, { last }] = [readMark(this.path), this];
    if (!filed || !last) return [filed ?? last].filter((mark) => mark !== undefined);
    if (filed.acceptedAt > last.acceptedAt) return [filed];
    if (filed.id !== last.id) return [filed, last];
    return [filed.writes > last.writes ? filed : last];
  }

  /** The file is read before the transaction's first statement, and written after a commit, so it is never ahead. */
  private async check(query: Query): Promise<Mark> {
    let own: Mark | undefined;
    for (const known of this.known()) {
      const stored = await storedMark(query, known.id);
      const isAccepted = this.isShared && stored.acceptedAt > known.acceptedAt;
      if (stored.writes < known.writes && !isAccepted) throw new JournalLost(stored.writes > 0 ? "older" : "replaced");
      own ??= stored;
    }
    own ??= await storedMark(query, randomUUID());
    if (own.writes > 0) this.last = own;
    return own;
  }

  /** The write is committed, so a failure here must not be reported as the write's. */
  private remember(mark: Mark): void {
    this.last = mark;
    try {
      writeMark(this.path, mark);
    } catch (error) {
      if (!this.hasWarned) log.warn({ fault: messageOf(error) }, "a lost journal will not be noticed after a restart");
      this.hasWarned = true;
    }
  }
}
