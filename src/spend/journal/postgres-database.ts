import pLimit from "p-limit";
import pg from "pg";
import { messageOf, PurserError } from "../../core/errors.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import { type Database, migrations, type Query, type Wallets } from "./database.ts";
import { JournalLost } from "./errors.ts";
import type { HomeMark } from "./mark.ts";

const MIGRATIONS = migrations("BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY");

const CONNECT_MS = 5000;
/** PostgreSQL ends the transaction of a process that has frozen, before those who wait for its lock give up. */
const SILENCE_MS = 5000;
const STATEMENT_MS = 10_000;
/** For a database that has stopped answering, and so cannot report its own time-out. */
const REPLY_MS = 12_000;
/** After a failure to connect, work fails at once for this long, so that a queue does not time out one by one. */
const REST_MS = 500;

/** "purser" in ASCII. Every release must take this same lock. A write that locks its wallets only shares it. */
const WRITE_LOCK = 0x707572736572;
/** "purs", the first half of each wallet's lock. */
const WALLET_LOCKS = 0x70757273;

// Set for each transaction, not each connection, because a pooler may hand the connection on.
const SETTINGS = `SET LOCAL search_path = purser; SET LOCAL statement_timeout = ${STATEMENT_MS};
  SET LOCAL idle_in_transaction_session_timeout = ${SILENCE_MS}`;
const BEGIN_READ = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${SETTINGS}`;
// At any stricter level, the transaction would see the state from before it waited for the lock.
const BEGIN_WRITE = `BEGIN ISOLATION LEVEL READ COMMITTED; ${SETTINGS};
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;
const BEGIN_ALONE = `${BEGIN_WRITE}; SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;
const BEGIN_BESIDE_OTHERS = `${BEGIN_WRITE}; SELECT pg_advisory_xact_lock_shared(${WRITE_LOCK})`;

const UNDEFINED_TABLE = "42P01";

const REFUSALS: Record<string, string> = {
  "28000": "does not accept this user",
  "28P01": "does not accept this user and password",
  "3D000": "has no database of that name",
  "42501": "does not let this user create or use the schema purser",
  "25006": "is read-only",
  "53300": "has no free connection",
  "57014": "took too long",
};

/** The driver's own messages name the host, user and database, so only those without a code are repeated. */
function plainError(error: unknown): Error {
  const { code } = error as { code?: string };
  if (code === UNDEFINED_TABLE) return new JournalLost("missing");
  if (error instanceof pg.DatabaseError) return new Error(`PostgreSQL ${REFUSALS[code ?? ""] ?? `gave error ${code}`}`);
  return new Error(`PostgreSQL could not be reached: ${code ?? messageOf(error)}`);
}

/** PostgreSQL's text cannot hold a NUL, which a caller may put in an id to look up. */
const toParameter = (value: SqlValue): SqlValue =>
  typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;

/** In one order, so that no two writes can each hold what the other waits for. An operation never changes its wallet. */
async function lockWallets(query: Query, only: Wallets): Promise<void> {
  const [scopes, value] =
    "scope" in only
      ? ["(VALUES (?)) AS given (scope)", only.scope]
      : ["operations WHERE id = ANY (string_to_array(?, ' '))", only.operations.join(" ")];
  const keys = `SELECT DISTINCT hashtext(scope) AS key FROM ${scopes} ORDER BY key`;
  await query(`SELECT pg_advisory_xact_lock(${WALLET_LOCKS}, key) FROM (${keys}) AS keys`, value);
}

async function knownVersion(query: Query): Promise<number> {
  const version = (await query<{ version: number }>("SELECT version FROM format"))[0]?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  const problem = `The journal has format version ${version}, and this release knows only ${MIGRATIONS.length}.`;
  throw new PurserError("UNSUPPORTED", problem, "Update Purser.");
}

async function migrate(query: Query, mustExist: boolean): Promise<void> {
  // Asked first, because IF NOT EXISTS needs the right to create even when there is nothing to create.
  const [found] = await query<{ schema: string | null; format: string | null }>(
    "SELECT to_regnamespace('purser') AS schema, to_regclass('purser.format') AS format",
  );
  if (mustExist && !found?.format) throw new JournalLost("missing");
  if (!found?.schema) await query("CREATE SCHEMA purser");
  if (!found?.format) await query("CREATE TABLE format AS SELECT 0 AS version");
  for (const migration of MIGRATIONS.slice(await knownVersion(query))) {
    await query(migration);
    await query("UPDATE format SET version = version + 1");
  }
}

/**
 * The journal in the schema `purser`. A write that fails may still have been stored, if only the reply to its
 * COMMIT was lost. It is never retried here, and the lock makes every later write see how it ended.
 */
export class PostgresDatabase implements Database {
  private readonly pool: pg.Pool;
  /** Writers wait here, not at the lock, where each would keep a connection from the readers. */
  private readonly inTurn = pLimit(1);
  private readonly mark: HomeMark | undefined;
  private migrated?: Promise<void>;
  private outage?: { error: Error; until: number };

  /** A journal that `mark` knows of is never created anew. */
  constructor(url: string, mark?: HomeMark) {
    this.mark = mark;
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "purser",
      max: 5,
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: REPLY_MS,
      allowExitOnIdle: true,
      types,
    });
    // Unheard, a lost connection would end the process. Its next statement reports the loss.
    this.pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  async read<T>(work: (query: Query) => Promise<T>): Promise<T> {
    await this.migrate();
    return this.transaction(BEGIN_READ, work);
  }

  async write<T>(work: (query: Query) => Promise<T>, only?: Wallets): Promise<T> {
    await this.migrate();
    return this.inTurn(() =>
      this.transaction(only ? BEGIN_BESIDE_OTHERS : BEGIN_ALONE, async (query) => {
        // A newer replica may have migrated since this one started.
        await knownVersion(query);
        if (only) await lockWallets(query, only);
        return work(query);
      }),
    );
  }

  close(): Promise<void> {
    return this.inTurn(() => this.pool.end());
  }

  private migrate(): Promise<void> {
    this.migrated ??= this.transaction(BEGIN_ALONE, (query) =>
      migrate(query, this.mark?.acceptedAt() !== undefined),
    ).catch((error: unknown) => {
      this.migrated = undefined;
      throw error;
    });
    return this.migrated;
  }

  private async connect(): Promise<pg.PoolClient> {
    if (this.outage && performance.now() < this.outage.until) throw this.outage.error;
    try {
      return await this.pool.connect();
    } catch (error) {
      this.outage = { error: plainError(error), until: performance.now() + REST_MS };
      throw this.outage.error;
    }
  }

  private async transaction<T>(begin: string, work: (query: Query) => Promise<T>): Promise<T> {
    const client = await this.connect();
    let isBroken = false;
    const query: Query = async <Row>(sql: string, ...values: SqlValue[]) => {
      let count = 0;
      const text = sql.replaceAll("?", () => `$${++count}`);
      try {
        return (await client.query(text, values.map(toParameter))).rows as Row[];
      } catch (error) {
        isBroken = true;
        throw plainError(error);
      }
    };
    try {
      await query(begin);
      const result = await work(query);
      await query("COMMIT");
      return result;
    } catch (error) {
      if (!isBroken) await query("ROLLBACK").catch(() => {});
      throw error;
    } finally {
      // Closing a connection in an unknown state is what rolls it back.
      client.release(isBroken);
    }
  }
}
