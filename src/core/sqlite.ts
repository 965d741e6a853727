import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { PurserError } from "./errors.ts";

/** libsql aborts the process on a boolean or a lone Buffer, so neither can be bound. Amounts are text. */
export type SqlValue = string | number | null;

interface Statement {
  all(...values: SqlValue[]): unknown[];
  run(...values: SqlValue[]): unknown;
}

interface Driver {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

const BUSY_TIMEOUT_MS = 10_000;

/** SQLite's primary result code, which each driver keeps under a name of its own. */
function resultCode(error: unknown): number {
  const { errcode, rawCode } = error as { errcode?: number; rawCode?: number };
  return (errcode ?? rawCode ?? 0) & 0xff;
}

/** SQLITE_BUSY: another connection holds a lock. */
export const isBusy = (error: unknown): boolean => resultCode(error) === 5;

/** SQLITE_CORRUPT or SQLITE_NOTADB. */
export const isDamaged = (error: unknown): boolean => [11, 26].includes(resultCode(error));

/** Node 22 warns, as it loads the module, that it is experimental: noise in the output of every command. */
function builtInSqlite(): typeof import("node:sqlite") | undefined {
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Prefers the built-in driver: Claude Desktop's own Node refuses native addons on macOS. */
function connect(path: string): Driver {
  const builtIn = builtInSqlite();
  if (builtIn) return new builtIn.DatabaseSync(path);
  const Libsql: new (path: string) => Driver = createRequire(import.meta.url)("libsql");
  const database = new Libsql(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql) as unknown as Record<keyof Statement, (values: SqlValue[]) => unknown[]>;
      // As one array, because libsql reads a lone null as a set of named parameters.
      return { all: (...values) => statement.all(values), run: (...values) => statement.run(values) };
    },
  };
}

/** A SQLite file that is private to the user, versioned, and safe to share between processes. */
export class Sqlite {
  private readonly driver: Driver;
  private readonly statements = new Map<string, Statement>();

  /** `migrations[n]` takes the file from format version n to n + 1. Never edit a released one. */
  constructor(
    path: string,
    migrations: readonly string[],
    synchronous: "FULL" | "NORMAL",
    lockWaitMs = BUSY_TIMEOUT_MS,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    createPrivately(path);
    this.driver = connect(path);
    try {
      this.driver.exec(`PRAGMA busy_timeout = ${lockWaitMs}`);
      this.enterWalMode(lockWaitMs);
      this.driver.exec(`PRAGMA synchronous = ${synchronous}`);
      if (this.version() !== migrations.length) this.transaction(() => this.migrate(path, migrations));
    } catch (error) {
      this.driver.close();
      throw error;
    }
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.prepared(sql).all(...values) as Row[];
  }

  run(sql: string, ...values: SqlValue[]): void {
    this.prepared(sql).run(...values);
  }

  exec(sql: string): void {
    this.driver.exec(sql);
  }

  /** `IMMEDIATE` takes the write lock at once; `DEFERRED` gives a reader one consistent view. */
  transaction<T>(work: () => T, mode: "IMMEDIATE" | "DEFERRED" = "IMMEDIATE"): T {
    this.driver.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.driver.exec("COMMIT");
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  rollBack(): void {
    try {
      this.driver.exec("ROLLBACK");
    } catch {
      // SQLite has already rolled back after some errors, such as a full disk.
    }
  }

  close(): void {
    this.driver.close();
  }

  private prepared(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.driver.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private version(): number {
    return this.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  }

  /** This pragma ignores the busy timeout when two processes create the file at once. */
  private enterWalMode(lockWaitMs: number): void {
    const giveUpAt = performance.now() + lockWaitMs;
    for (;;) {
      try {
        this.driver.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!isBusy(error) || performance.now() >= giveUpAt) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
    }
  }

  private migrate(path: string, migrations: readonly string[]): void {
    const version = this.version();
    if (version > migrations.length) {
      const problem = `${path} has format version ${version}, and this release knows only ${migrations.length}.`;
      throw new PurserError("UNSUPPORTED", problem, "Update Purser.");
    }
    for (const migration of migrations.slice(version)) this.driver.exec(migration);
    this.driver.exec(`PRAGMA user_version = ${migrations.length}`);
  }
}

/** Copies a database, with what its `-wal` file holds, into one new private file. False if it lacks `table`. */
export function copySqlite(from: string, to: string, table: string): boolean {
  const driver = connect(from);
  try {
    driver.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (driver.prepare("SELECT name FROM sqlite_master WHERE name = ?").all(table).length === 0) return false;
    createPrivately(to);
    driver.prepare("VACUUM INTO ?").run(to);
    return true;
  } finally {
    driver.close();
  }
}

/** Leaves an existing file unopened: closing any descriptor would drop this process's SQLite locks on it. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
