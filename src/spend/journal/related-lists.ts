import type { SqlValue } from "../../core/sqlite.ts";
import { queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { findPayers, findPayments } from "./payments.ts";
import { type Operation, type Scope, scopeKey } from "./records.ts";

// Finds the few earlier lists that bear on a new one, by index, however many others there are.

/** The index `operations_long_running` has this number too. */
const LONG_RUNNING_MS = 86_400_000;

/** The lists of one tool that have changed since a time. */
export interface Period extends Scope {
  tool: string;
  since: number;
}

export interface Payees {
  token: string;
  /** Wallets, or recipients as they were written. */
  to: string[];
}

interface Row {
  seq: number;
  record: string;
}

// Written so that no database walks the index of the period, which holds every list.
const IN_PERIOD = "SELECT seq, record FROM operations WHERE tool || '' = ? AND recency + 0 >= ?";

/** No list of the period paid anything before this time. */
async function earliestPayment(query: Query, period: Period): Promise<number> {
  const sql = `SELECT min(created_at + 0) AS time FROM operations
    WHERE scope = ? AND recency >= ? AND recency - created_at > ${LONG_RUNNING_MS} AND tool || '' = ?`;
  const [oldest] = await query<{ time: number | null }>(sql, scopeKey(period), period.since, period.tool);
  return Math.min(period.since - LONG_RUNNING_MS, oldest?.time ?? period.since);
}

/** If not, neither a list of the period nor any other tool in that time has paid this token. */
export async function mayHavePaidToken(query: Query, period: Period, token: string): Promise<boolean> {
  const since = await earliestPayment(query, period);
  return (await findPayments(query, period, { token, since, limit: 1 })).length > 0;
}

const parse = (rows: Row[]): Operation[] =>
  [...new Map(rows.map(({ seq, record }) => [seq, record]))]
    .sort(([a], [b]) => a - b)
    .map(([, record]) => JSON.parse(record));

async function rowsPaying(query: Query, period: Period, payees: Payees, also: string[] = []): Promise<Row[]> {
  const ids = await findPayers(query, period, { ...payees, since: await earliestPayment(query, period) });
  const sql = `${IN_PERIOD} AND scope || '' = ? AND id IN`;
  return queryIn<Row>(query, sql, [period.tool, period.since, scopeKey(period)], [...ids, ...also]);
}

/** The lists that have paid any of these payees, or still may. */
export async function listsPaying(query: Query, period: Period, payees: Payees): Promise<Operation[]> {
  return parse(await rowsPaying(query, period, payees));
}

/**
 * What `own` is held against, oldest first: the lists that paid its payees, the one that it `names`, the earlier tries
 * at it, and any list that may have finished an unfinished one of those.
 */
export async function relatedLists(
  query: Query,
  own: Operation,
  period: Period,
  payees: Payees,
  names?: string,
): Promise<Operation[]> {
  const { tool, since } = period;
  const scope = scopeKey(period);
  const paying = await rowsPaying(query, period, payees, names ? [names] : []);
  const lists = parse(paying);
  const unfinished = [own, ...lists].filter(({ partlyDone }) => partlyDone);
  const start = (all: Operation[]): number => all.reduce((time, one) => Math.min(time, one.createdAt), own.createdAt);
  const where = (condition: string, ...values: SqlValue[]): Promise<Row[]> =>
    query<Row>(`${IN_PERIOD} AND ${condition}`, tool, since, ...values);

  const equal = await queryIn<Row>(
    query,
    "SELECT seq, record FROM operations WHERE scope = ? AND recency >= ? AND tool || '' = ? AND fingerprint IN",
    [scope, since, tool],
    [own, ...unfinished].map(({ fingerprint }) => fingerprint),
  );
  // A refusal's fingerprint is only in its record, and so is what a list carries on from.
  const refused =
    lists.length === 0
      ? []
      : await where(
          "state = 'refused' AND created_at >= ? AND scope || '' = ? AND record LIKE ?",
          start(lists) - LONG_RUNNING_MS,
          scope,
          `%${own.fingerprint}%`,
        );
  const carryingOn =
    unfinished.length === 0
      ? []
      : await where(
          `scope = ? AND tool = ? AND recency >= ? AND record LIKE '%"skipPaidSince":%'`,
          scope,
          tool,
          start(unfinished),
        );
  return parse([...paying, ...equal, ...refused, ...carryingOn]);
}
