import { randomBytes } from "node:crypto";
import { inject } from "vitest";

/** Runs SQL on a connection of its own. */
export async function runSql(url, sql) {
  const client = new (await import("pg")).default.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/**
 * Settings that give a server an empty journal. The suites named journal-* take theirs from here, and so run on
 * SQLite in the project `main` and on PostgreSQL in the project `postgres`.
 */
export async function journalSettings(server = inject("postgres")) {
  if (!server) return {};
  const name = `journal_${randomBytes(6).toString("hex")}`;
  await runSql(server, `CREATE DATABASE ${name}`);
  return { PURSER_DATABASE_URL: new URL(name, server).href };
}
