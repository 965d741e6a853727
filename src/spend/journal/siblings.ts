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
  // The pattern only spares parsing every other tool's records.
  const sql = "SELECT record FROM operations WHERE scope = ? AND recency >= ? AND record LIKE ? ORDER BY seq";
  const found = await records<Operation>(query, sql, scopeKey(scope), since, `%"tool":"${tool}"%`);
  return { tool, since, operations: found.filter((operation) => operation.tool === tool) };
}

const runsOf = ({ operations }: Survey): string[] =>
  operations.filter(hasActed).map(({ id, runStart }) => `${id} ${runStart}`);

/** Only a new run can take on more than a survey saw. One that has ended since has done no more than it had reserved. */
export async function isOutdated(query: Query, scope: Scope, old: Survey): Promise<boolean> {
  const known = new Set(runsOf(old));
  return runsOf(await survey(query, scope, old.tool, old.since)).some((run) => !known.has(run));
}
