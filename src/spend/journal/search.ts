import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import type { SqlValue } from "../../core/sqlite.ts";
import type { JournalStatus, OperationFilter } from "../outcome.ts";
import type { Query } from "./database.ts";
import { type Operation, type Scope, scopeKey } from "./records.ts";
import { records } from "./rows.ts";

// Each filter has an index that is in the order of time. The search walks the index with the fewest entries, from the
// cursor on, and tests the other filters row by row, so its cost does not grow with the journal.

/** Counting stops here: a filter with this many entries fills a page soon enough. */
const COUNTED_TO = 2000;

export interface Search extends OperationFilter {
  /** Without it, every wallet and cluster is searched. */
  scope?: Scope;
  /** The id of the last operation of the page before. */
  before?: string;
  limit: number;
}

type Sql = [text: string, ...values: SqlValue[]];

interface Filter {
  /** The tables and the condition that use its index. `m` or `o` then has the order. */
  from: string;
  walk: Sql;
  order: [time: string, seq: string];
  /** The same condition, written so that no database walks its index. */
  test: Sql;
}

const OPERATIONS: Pick<Filter, "from" | "order"> = { from: "operations o", order: ["o.created_at", "o.seq"] };
const EVERYTHING: Filter = { ...OPERATIONS, walk: ["1 = 1"], test: ["1 = 1"] };

const byColumn = (column: string, value: string): Filter => ({
  ...OPERATIONS,
  walk: [`o.${column} = ?`, value],
  test: [`o.${column} || '' = ?`, value],
});

const byMention = (term: string): Filter => ({
  from: "mentions m CROSS JOIN operations o",
  walk: ["m.term = ? AND o.seq = m.seq", term],
  order: ["m.created_at", "m.seq"],
  test: [
    "EXISTS (SELECT 1 FROM mentions x WHERE x.term = ? AND x.created_at = o.created_at + 0 AND x.seq = o.seq + 0)",
    term,
  ],
});

function byStatus(status: JournalStatus): Filter {
  if (status === "lapsed") {
    const test: Sql = ["o.lapses_at + 0 <= ?", now()];
    return { ...OPERATIONS, walk: [`o.lapses_at IS NOT NULL AND ${test[0]}`, now()], test };
  }
  if (status !== "needs_approval" && status !== "approved")
    return byColumn("state", status === "pending" ? "active" : status);
  // Few requests are open at once, so they are found by their lapse and then sorted.
  const values = [now(), status === "approved" ? status : "awaiting"];
  return {
    from: OPERATIONS.from,
    walk: ["o.lapses_at > ? AND o.state || '' = ?", ...values],
    order: ["o.created_at + 0", "o.seq + 0"],
    test: ["o.lapses_at + 0 > ? AND o.state || '' = ?", ...values],
  };
}

function allOf(conditions: Sql[]): Sql {
  return [conditions.map(([text]) => text).join(" AND "), ...conditions.flatMap(([, ...values]) => values)];
}

/** Where the walk begins: just before this time and serial number. */
async function upperBound(query: Query, { before, end = Number.MAX_SAFE_INTEGER }: Search): Promise<number[]> {
  if (before === undefined) return [end, 0];
  const sql = "SELECT created_at AS time, seq FROM operations WHERE id = ?";
  const [last] = await query<{ time: number; seq: number }>(sql, before);
  if (!last)
    throw new PurserError("INVALID_INPUT", "The journal has no such page.", "Use the nextBefore of the last page.");
  return last.time < end ? [last.time, last.seq] : [end, 0];
}

/** The operations that pass every filter, newest first. */
export async function searchOperations(query: Query, search: Search): Promise<Operation[]> {
  const { counterparty, token, status, scope, start = 0, limit } = search;
  const filters = [
    counterparty && byMention(counterparty),
    status && byStatus(status),
    token && byMention(token),
    scope && byColumn("scope", scopeKey(scope)),
  ].filter((filter) => typeof filter === "object");
  const bound = await upperBound(query, search);
  const walking = ({ from, walk, order: [time, seq] }: Filter, tests: Sql[]): Sql => {
    const [where, ...values] = allOf([
      walk,
      [`${time} >= ?`, start],
      [`(${time}, ${seq}) < (?, ?)`, ...bound],
      ...tests,
    ]);
    return [`FROM ${from} WHERE ${where} ORDER BY ${time} DESC, ${seq} DESC LIMIT ?`, ...values];
  };

  let [rarest = EVERYTHING] = filters;
  let fewest = COUNTED_TO;
  for (const filter of filters.length > 1 ? filters : []) {
    const [sql, ...values] = walking(filter, []);
    const counting = `SELECT count(*) AS count FROM (SELECT 1 ${sql}) AS found`;
    const count = Number((await query<{ count: number }>(counting, ...values, fewest))[0]?.count);
    if (count < fewest) [rarest, fewest] = [filter, count];
  }
  const [sql, ...values] = walking(
    rarest,
    filters.filter((filter) => filter !== rarest).map(({ test }) => test),
  );
  return records(query, `SELECT o.record ${sql}`, ...values, limit);
}
