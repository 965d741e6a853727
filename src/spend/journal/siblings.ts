import type { Query } from "./database.ts";
import { hasActed, type Operation, type Scope, scopeKey } from "./records.ts";
import { listsPaying } from "./related-lists.ts";
import { records } from "./rows.ts";
import type { Attempt } from "./unheard.ts";

/** The operations of one tool that had changed since a time, oldest first, as they stood when read. */
export interface Survey {
  tool: string;
  since: number;
  operations: Operation[];
  /** Set where only those that paid these recipients matter. No `to`: nobody had been paid, so none was looked up. */
  paying?: { token: string; to?: string[] };
}

export async function survey(query: Query, scope: Scope, tool: string, since: number): Promise<Survey> {
  // Plain `seq` would make SQLite scan in that order.
  const sql = "SELECT record FROM operations WHERE scope = ? AND tool = ? AND recency >= ? ORDER BY seq + 0";
  return { tool, since, operations: await records<Operation>(query, sql, scopeKey(scope), tool, since) };
}

const runsOf = (operations: Operation[]): string[] =>
  operations.filter(hasActed).map(({ id, runStart }) => `${id} ${runStart}`);

const recipientsOf = ({ payments }: Attempt): string[] => [
  ...new Set(payments.flat().flatMap(({ to, writtenAs }) => [to ?? [], writtenAs ?? []].flat())),
];

/** Only a new run can take on more than a survey saw. One that has ended since has done no more than it had reserved. */
export async function isOutdated(query: Query, attempt: Attempt, old: Survey): Promise<boolean> {
  const { tool, since, paying } = old;
  const current = paying
    ? await listsPaying(query, { ...attempt, tool, since }, { ...paying, to: paying.to ?? recipientsOf(attempt) })
    : (await survey(query, attempt, tool, since)).operations;
  const known = new Set(runsOf(old.operations));
  return runsOf(current).some((run) => !known.has(run));
}
