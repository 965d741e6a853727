import type { SqlValue } from "../../core/sqlite.ts";

export interface Query {
  /** Runs one statement. `?` marks a value. Integer columns come back as numbers. */
  <Row = never>(sql: string, ...values: SqlValue[]): Promise<Row[]>;
  /** The most values to give one statement, where fewer than the database allows are better. */
  pageValues?: number;
}

/** The wallets whose rows are all that a write changes: one by its scope key, or those that these operations belong to. */
export type Wallets = { scope: string } | { operations: string[] };

/** All that the journal needs of a database. Its SQL is what SQLite and PostgreSQL share. */
export interface Database {
  /** Sees one consistent state. */
  read<T>(work: (query: Query) => Promise<T>): Promise<T>;
  /**
   * Atomic, durable once it resolves, and run alone among the writes of every process.
   * With `only`, it may run beside writes that keep to other wallets.
   */
  write<T>(work: (query: Query) => Promise<T>, only?: Wallets): Promise<T>;
  close(): Promise<void>;
}

/** `migrations(…)[n]` takes a journal from format version n to n + 1. Never edit a released one. */
export function migrations(serialKey: string): string[] {
  return [
    `CREATE TABLE operations (
       seq ${serialKey},
       id TEXT NOT NULL UNIQUE,
       cluster TEXT NOT NULL,
       scope TEXT NOT NULL,
       idempotency_key TEXT,
       fingerprint TEXT,
       state TEXT NOT NULL,
       recency BIGINT NOT NULL,
       lease_until BIGINT,
       record TEXT NOT NULL
     );
     CREATE INDEX operations_by_scope ON operations (scope, seq);
     CREATE INDEX operations_by_key ON operations (scope, idempotency_key, seq) WHERE idempotency_key IS NOT NULL;
     CREATE INDEX operations_by_fingerprint ON operations (scope, fingerprint, recency) WHERE fingerprint IS NOT NULL;
     CREATE INDEX operations_active ON operations (cluster) WHERE state = 'active';
     CREATE INDEX operations_awaiting ON operations (recency) WHERE state = 'awaiting';
     CREATE TABLE transactions (
       operation_id TEXT NOT NULL,
       position INTEGER NOT NULL,
       cluster TEXT NOT NULL,
       state TEXT NOT NULL,
       signature TEXT,
       wire TEXT,
       record TEXT NOT NULL,
       PRIMARY KEY (operation_id, position)
     );
     CREATE UNIQUE INDEX transactions_by_signature ON transactions (cluster, signature) WHERE signature IS NOT NULL;
     CREATE INDEX transactions_pending ON transactions (cluster) WHERE state = 'pending';
     CREATE TABLE holds (
       operation_id TEXT NOT NULL,
       position INTEGER NOT NULL,
       token TEXT NOT NULL,
       scope TEXT NOT NULL,
       amount TEXT NOT NULL,
       counts_until BIGINT,
       PRIMARY KEY (operation_id, position, token)
     );
     CREATE INDEX holds_by_age ON holds (scope, counts_until);
     CREATE TABLE totals (scope TEXT NOT NULL, token TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (scope, token));
     CREATE TABLE payees (scope TEXT NOT NULL, ends TEXT NOT NULL, address TEXT NOT NULL, PRIMARY KEY (scope, ends, address));`,
    // Earlier rows keep a null tool.
    `ALTER TABLE operations ADD COLUMN tool TEXT;
     CREATE INDEX operations_by_tool ON operations (scope, tool, recency);`,
    // The renaming also stops an older process that still has the file open, which would miscount the totals.
    `ALTER TABLE operations ADD COLUMN unheard INTEGER;
     ALTER TABLE operations ADD COLUMN heartbeat BIGINT;
     CREATE INDEX operations_unheard ON operations (scope, recency) WHERE unheard = 1;
     CREATE TABLE payments (
       operation_id TEXT NOT NULL,
       position INTEGER NOT NULL,
       line INTEGER NOT NULL,
       scope TEXT NOT NULL,
       tool TEXT NOT NULL,
       recipient TEXT,
       written TEXT,
       token TEXT NOT NULL,
       amount TEXT NOT NULL,
       time BIGINT NOT NULL,
       PRIMARY KEY (operation_id, position, line)
     );
     CREATE INDEX payments_by_recipient ON payments (scope, recipient, token, time);
     CREATE INDEX payments_by_written ON payments (scope, written, token, time) WHERE written IS NOT NULL;
     CREATE INDEX payments_by_token ON payments (scope, token, time);
     CREATE TABLE declines (scope TEXT NOT NULL, recipient TEXT NOT NULL, time BIGINT NOT NULL, PRIMARY KEY (scope, recipient));
     CREATE TABLE unindexed (seq BIGINT PRIMARY KEY);
     INSERT INTO unindexed SELECT seq FROM operations;
     CREATE TABLE shortfalls (
       scope TEXT NOT NULL,
       operation_id TEXT NOT NULL,
       position INTEGER NOT NULL,
       missing TEXT NOT NULL,
       PRIMARY KEY (scope, operation_id, position)
     );
     ALTER TABLE transactions ADD COLUMN own_signature TEXT;
     CREATE INDEX transactions_by_own_signature ON transactions (cluster, own_signature) WHERE own_signature IS NOT NULL;
     CREATE TABLE owner_records (collection TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (collection, name));
     ALTER TABLE operations RENAME COLUMN idempotency_key TO key_hash;
     CREATE TABLE home_marks (id TEXT PRIMARY KEY, writes BIGINT NOT NULL);
     CREATE TABLE acceptances (accepted_at BIGINT PRIMARY KEY);
     CREATE TABLE totals_as_of (scope TEXT PRIMARY KEY, as_of BIGINT NOT NULL);
     ALTER TABLE operations ADD COLUMN created_at BIGINT;
     ALTER TABLE operations ADD COLUMN lapses_at BIGINT;
     DROP INDEX operations_awaiting;
     DROP INDEX operations_by_scope;
     CREATE INDEX operations_by_time ON operations (created_at, seq);
     CREATE INDEX operations_by_scope ON operations (scope, created_at, seq);
     CREATE INDEX operations_by_state ON operations (state, created_at, seq);
     CREATE INDEX requests_by_time ON operations (created_at, seq) WHERE lapses_at IS NOT NULL;
     CREATE INDEX requests_by_lapse ON operations (lapses_at) WHERE lapses_at IS NOT NULL;
     CREATE TABLE mentions (
       term TEXT NOT NULL,
       created_at BIGINT NOT NULL,
       seq BIGINT NOT NULL,
       PRIMARY KEY (term, created_at, seq)
     );`,
    `CREATE TABLE orders (
       id TEXT PRIMARY KEY,
       scope TEXT NOT NULL,
       state TEXT NOT NULL,
       created_at BIGINT NOT NULL,
       due_at BIGINT,
       watched TEXT,
       record TEXT NOT NULL
     );
     CREATE INDEX orders_by_state ON orders (state, scope, created_at);
     CREATE INDEX orders_due ON orders (scope, due_at) WHERE due_at IS NOT NULL;
     CREATE INDEX orders_watching ON orders (scope) WHERE watched IS NOT NULL;
     CREATE TABLE order_events (
       order_id TEXT NOT NULL,
       position INTEGER NOT NULL,
       announce_at BIGINT,
       record TEXT NOT NULL,
       PRIMARY KEY (order_id, position)
     );
     CREATE INDEX order_events_unannounced ON order_events (announce_at) WHERE announce_at IS NOT NULL;
     CREATE INDEX operations_long_running ON operations (scope, recency) WHERE recency - created_at > 86400000;`,
  ];
}
