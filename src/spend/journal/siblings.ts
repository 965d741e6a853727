import type { Query } from "./database.ts";
import { hasActed, type Operation, type Scope, scopeKey } from "./records.ts";
import { records } from "./rows.ts";

/** The operations of one tool that had changed since a time, oldest first, as they stood when read. */
export interface Survey {
  tool: string;
  since: number;
  operations: Operation[];
}

export async function survey(query: Query, scope: Scope, tool: string, since: number): Promise<Survey> {
  // Plain `seq` would make SQLite scan in that order.
  const sql = "SELECT record FROM operations WHERE scope = ? AND tool = ? AND recency >= ? ORDER BY seq + 0";
  return { tool, since, operations: await records<Operation>(query, sql, scopeKey(scope), tool, since) };
}

const runsOf = ({ operations }: Survey): string[] =>
  operations.filter(hasActed).map(({ id, runStart }) => `${id} ${runStart}`);

/** Only a new run can take on more than a survey saw. One that has ended since has done no more than it had reserved. */
export async function isOutdated(query: Query, scope: Scope, old: Survey): Promise<boolean> {
  const known = new Set(runsOf(old));
  return runsOf(await survey(query, scope, old.tool, old.since)).some((run) => !known.has(run));
}
