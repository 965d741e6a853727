import { type Wait, within } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Entry, Journal } from "./journal/journal.ts";
import { type Scope, scopeKey } from "./journal/records.ts";
import type { Tracker } from "./landing/tracker.ts";
import type { OperationReport } from "./outcome.ts";
import { reportOf } from "./report.ts";

export async function reportOperations(
  { journal, tracker }: { journal: Journal; tracker: Tracker },
  scope: Scope,
  { operationId, limit }: { operationId?: string; limit: number },
  wait: Wait,
): Promise<OperationReport[]> {
  const read = async (): Promise<Entry[]> => {
    if (operationId === undefined) return journal.entries(limit, scope);
    const entry = await journal.entry(operationId);
    if (entry && scopeKey(entry.operation) === scopeKey(scope)) return [entry];
    const problem = `This wallet has no operation "${cleanText(operationId, 40)}" on this network.`;
    throw new PurserError("NOT_FOUND", problem, "Leave operationId out to list recent ones. Previews are not kept.");
  };
  const entries = await read();
  if (!entries.some(({ operation }) => operation.state === "active")) return entries.map(reportOf);
  // If the node cannot say, `pending` is still the truth.
  await within(tracker.refresh(), wait).catch(() => {});
  return (await read()).map(reportOf);
}
