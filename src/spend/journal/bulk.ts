import { chunk } from "../../core/chunk.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import type { Query } from "./database.ts";

// Every statement of a write is a round trip made while all other processes wait, so rows go many at a time.

/** SQLite takes 32,766 values in a statement. */
export const PAGE_VALUES = 30_000;

const marks = (values: SqlValue[]): string => `(${values.map(() => "?").join(", ")})`;

export async function insertRows(query: Query, into: string, rows: SqlValue[][], onConflict = ""): Promise<void> {
  for (const page of chunk(rows, Math.floor((query.pageValues ?? PAGE_VALUES) / (rows[0]?.length ?? 1))))
    await query(`INSERT INTO ${into} VALUES ${page.map(marks).join(", ")} ${onConflict}`, ...page.flat());
}

/** Runs a statement that ends in `IN` over a list of any length. `values` are for its own marks. */
export async function queryIn<Row = never>(
  query: Query,
  sql: string,
  values: SqlValue[],
  list: SqlValue[],
): Promise<Row[]> {
  const rows: Row[] = [];
  // A value on two pages would find its rows twice.
  for (const page of chunk([...new Set(list)], query.pageValues ?? PAGE_VALUES))
    rows.push(...(await query<Row>(`${sql} ${marks(page)}`, ...values, ...page)));
  return rows;
}
