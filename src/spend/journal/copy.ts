import type { SqlValue } from "../../core/sqlite.ts";
import { insertRows } from "./bulk.ts";
import type { Query } from "./database.ts";

const PAGE_ROWS = 5000;

interface Table {
  name: string;
  columns: string;
  order: string;
}

/** Asked of a SQLite journal, so that a new table needs no change here. In the order of their creation. */
export async function tablesOf(sqlite: Query): Promise<Table[]> {
  const sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid";
  const tables: Table[] = [];
  for (const { name } of await sqlite<{ name: string }>(sql)) {
    const all = await sqlite<{ name: string; pk: number }>(
      "SELECT name, pk FROM pragma_table_info(?) ORDER BY pk",
      name,
    );
    const keys = all.filter(({ pk }) => pk > 0);
    const list = (columns: typeof all): string => columns.map((column) => `"${column.name}"`).join(", ");
    tables.push({ name, columns: list(all), order: list(keys.length > 0 ? keys : all) });
  }
  return tables;
}

/** Makes the tables of `to` equal those of `from`. `clause` goes before each `VALUES`. */
export async function copyTables(tables: Table[], from: Query, to: Query, clause = ""): Promise<void> {
  for (const { name } of tables.toReversed()) await to(`DELETE FROM "${name}"`);
  for (const { name, columns, order } of tables) {
    for (let offset = 0, isLast = false; !isLast; offset += PAGE_ROWS) {
      const sql = `SELECT ${columns} FROM "${name}" ORDER BY ${order} LIMIT ${PAGE_ROWS} OFFSET ${offset}`;
      const rows = await from<Record<string, SqlValue>>(sql);
      await insertRows(to, `"${name}" (${columns}) ${clause}`, rows.map(Object.values));
      isLast = rows.length < PAGE_ROWS;
    }
  }
}

/** Rows keep their serial numbers, so PostgreSQL's counters must go on from the highest. */
export async function copyIntoPostgres(sqlite: Query, postgres: Query): Promise<void> {
  await copyTables(await tablesOf(sqlite), sqlite, postgres, "OVERRIDING SYSTEM VALUE");
  const serials = await postgres<{ table_name: string; column_name: string }>(
    "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'purser' AND is_identity = 'YES'",
  );
  for (const { table_name: table, column_name: column } of serials) {
    const next = `greatest(max("${column}"), nextval(pg_get_serial_sequence(?, ?)))`;
    await postgres(
      `SELECT setval(pg_get_serial_sequence(?, ?), ${next}) FROM "${table}"`,
      table,
      column,
      table,
      column,
    );
  }
}
