import { type BigIntStats, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { isBusy, isDamaged, Sqlite, type SqlValue } from "../../core/sqlite.ts";
import { type Database, migrations, type Query } from "./database.ts";
import { busy, JournalLost, type Loss } from "./errors.ts";
import { HomeMark } from "./mark.ts";

const LOCK_WAIT_MS = 10_000;
const LONGEST_PAUSE_MS = 25;
/** This long after the last write, the `-wal` file is emptied into the journal's own. */
const IDLE_MS = 250;
/** A file has no round trips to save, and a prepared statement keeps its program and its last values in memory. */
const PAGE_VALUES = 300;

export const journalPath = (home: string): string => join(home, "journal.db");

export const sqliteMark = (home: string): HomeMark => new HomeMark(join(home, "journal.mark"), false);

export function openSqliteDatabase(home: string): Database {
  const mark = sqliteMark(home);
  return mark.guard(new SqliteDatabase(journalPath(home), mark));
}

interface OpenFile {
  sqlite: Sqlite;
  /** The file as last seen. */
  stats: BigIntStats;
  acceptedAt: number;
}

/** A journal's file never shrinks. */
function lossOf(now: BigIntStats | undefined, before?: BigIntStats): Loss | undefined {
  if (!now) return "missing";
  if (now.size === 0n) return "empty";
  return before && (now.ino !== before.ino || now.size < before.size) ? "replaced" : undefined;
}

/** The journal as a SQLite file. SQLite's own wait for a lock would stop the event loop, so it is done here. */
export class SqliteDatabase implements Database {
  private readonly path: string;
  private readonly mark: HomeMark | undefined;
  /** One connection, so one transaction at a time. */
  private readonly inTurn = pLimit(1);
  private file?: OpenFile;
  private idle?: NodeJS.Timeout;
  private closed = false;

  /** A journal that `mark` knows of is never created anew. */
  constructor(path: string, mark?: HomeMark) {
    this.path = path;
    this.mark = mark;
  }

  read<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.whenFree("DEFERRED", work);
  }

  async write<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const result = await this.whenFree("IMMEDIATE", work);
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.inTurn(() => this.checkpoint()), IDLE_MS).unref();
    return result;
  }

  close(): Promise<void> {
    return this.inTurn(() => {
      this.closed = true;
      this.checkpoint();
      this.file?.sqlite.close();
      this.file = undefined;
    });
  }

  private async whenFree<T>(mode: string, work: (query: Query) => Promise<T>): Promise<T> {
    const giveUpAt = performance.now() + LOCK_WAIT_MS;
    for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        return await this.inTurn(() => this.transaction(mode, work));
      } catch (error) {
        if (isDamaged(error)) throw new JournalLost("damaged");
        if (!isBusy(error)) throw error;
        if (performance.now() > giveUpAt) throw busy();
      }
      await sleep(pauseMs);
    }
  }

  private async transaction<T>(mode: string, work: (query: Query) => Promise<T>): Promise<T> {
    const sqlite = this.connection();
    sqlite.exec(`BEGIN ${mode}`);
    try {
      const query = async <Row>(sql: string, ...values: SqlValue[]) => {
        if (/^\s*SELECT/.test(sql)) return sqlite.all<Row>(sql, ...values);
        sqlite.run(sql, ...values);
        return [];
      };
      const result = await work(Object.assign(query, { pageValues: PAGE_VALUES }));
      sqlite.exec("COMMIT");
      return result;
    } catch (error) {
      sqlite.rollBack();
      throw error;
    }
  }

  private stat(): BigIntStats | undefined {
    return statSync(this.path, { bigint: true, throwIfNoEntry: false });
  }

  /** SQLite would go on with a file that has been deleted or overwritten, so the path is looked at every time. */
  private connection(): Sqlite {
    if (this.closed) throw new Error("the server is shutting down");
    const [stats, { file }] = [this.stat(), this];
    const loss = lossOf(stats, file?.stats);
    if (file && stats && !loss) {
      // Cached pages would hide an older copy that was written over the file.
      if (stats.mtimeNs !== file.stats.mtimeNs) file.sqlite.exec("PRAGMA shrink_memory");
      file.stats = stats;
      return file.sqlite;
    }
    const acceptedAt = this.mark?.acceptedAt();
    const isExpected = file ? (acceptedAt ?? 0) <= file.acceptedAt : acceptedAt !== undefined;
    if (loss && isExpected) throw new JournalLost(loss);
    if (file) {
      file.sqlite.close();
      this.file = undefined;
      return this.connection();
    }
    const sqlite = new Sqlite(this.path, migrations("INTEGER PRIMARY KEY"), "FULL", 0);
    this.file = { sqlite, stats: statSync(this.path, { bigint: true }), acceptedAt: acceptedAt ?? 0 };
    return sqlite;
  }

  private checkpoint(): void {
    try {
      if (this.file && !lossOf(this.stat(), this.file.stats)) this.file.sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // What was written is still safe in the `-wal` file.
    }
  }
}
