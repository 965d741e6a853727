import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { log } from "../core/log.ts";
import { Sqlite } from "../core/sqlite.ts";

const MIGRATIONS = [
  `CREATE TABLE transactions (
     seq INTEGER PRIMARY KEY,
     cluster TEXT NOT NULL,
     signature TEXT NOT NULL,
     reply TEXT NOT NULL,
     UNIQUE (cluster, signature)
   )`,
];
const MOST_BYTES = 256 * 1024 * 1024;
const DROPPED_AT_ONCE = 20;
/** Waiting blocks the process, and a miss costs only one request. */
const BUSY_TIMEOUT_MS = 50;
const RETRY_MS = 1000;
/** SQLITE_CORRUPT and SQLITE_NOTADB. */
const DAMAGED = [11, 26];
const USED_BYTES = `SELECT (page_count - freelist_count) * page_size AS bytes
  FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;

/**
 * Nodes' replies for finalized transactions, in a file that processes share. The oldest entries make room for new
 * ones. It never throws: whatever goes wrong is a miss.
 */
export class TransactionCache {
  private readonly path: string;
  private readonly mostBytes: number;
  private database?: Sqlite;
  private failedAt?: number;

  constructor(home: string, mostBytes: number = MOST_BYTES) {
    this.path = join(home, "transactions.db");
    this.mostBytes = mostBytes;
  }

  get(cluster: string, signature: string): string | undefined {
    const sql = "SELECT reply FROM transactions WHERE cluster = ? AND signature = ?";
    return this.use((database) => database.all<{ reply: string }>(sql, cluster, signature)[0]?.reply);
  }

  put(cluster: string, signature: string, reply: string): void {
    const insert = "INSERT OR REPLACE INTO transactions (cluster, signature, reply) VALUES (?, ?, ?)";
    const drop =
      "DELETE FROM transactions WHERE seq IN (SELECT seq FROM transactions ORDER BY seq LIMIT ?) RETURNING 1";
    this.use((database) =>
      database.transaction(() => {
        database.run(insert, cluster, signature, reply);
        const isFull = (): boolean => (database.all<{ bytes: number }>(USED_BYTES)[0]?.bytes ?? 0) > this.mostBytes;
        while (isFull()) if (database.all(drop, DROPPED_AT_ONCE).length === 0) break;
      }),
    );
  }

  close(): void {
    this.database?.close();
    this.database = undefined;
  }

  private use<T>(work: (database: Sqlite) => T): T | undefined {
    if (!this.database && performance.now() < (this.failedAt ?? -RETRY_MS) + RETRY_MS) return undefined;
    try {
      this.database ??= this.open();
      return work(this.database);
    } catch (error) {
      if (this.failedAt === undefined) log.warn({ error: messageOf(error) }, "could not use the transaction cache");
      this.failedAt = performance.now();
      const { errcode, rawCode } = error as { errcode?: number; rawCode?: number };
      if (DAMAGED.includes((errcode ?? rawCode ?? 0) & 0xff)) this.discard();
      return undefined;
    }
  }

  private open(): Sqlite {
    const database = new Sqlite(this.path, MIGRATIONS, "NORMAL");
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    return database;
  }

  private discard(): void {
    try {
      this.close();
      for (const suffix of ["", "-wal", "-shm"]) rmSync(this.path + suffix, { force: true });
    } catch {
      // On Windows, another process that has the file open keeps it in place.
    }
  }
}
