import { type Wait, within } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import { matchingPayments } from "./found.ts";
import type { Found, Journal } from "./journal/journal.ts";
import { type Scope, scopeKey } from "./journal/records.ts";
import type { Tracker } from "./landing/tracker.ts";
import type { OperationPage, OperationQuery } from "./outcome.ts";
import { reportOf } from "./report.ts";

export async function reportOperations(
  { journal, tracker }: { journal: Journal; tracker: Tracker },
  scope: Scope,
  query: OperationQuery,
  wait: Wait,
): Promise<OperationPage> {
  const { operationId } = query;
  const read = async (): Promise<{ found: Found[]; nextBefore?: string }> => {
    if (operationId === undefined) return journal.search({ ...query, scope });
    const found = await journal.find(operationId);
    if (found && scopeKey(found.operation) === scopeKey(scope)) return { found: [found] };
    const problem = `This wallet has no operation "${cleanText(operationId, 40)}" on this network.`;
    throw new PurserError("NOT_FOUND", problem, "Leave operationId out to list recent ones. Previews are not kept.");
  };
  let page = await read();
  // A pending operation may have reached the status that is asked for.
  if (query.status || page.found.some(({ operation }) => operation.state === "active")) {
    // If the node cannot say, `pending` is still the truth.
    await within(tracker.refresh(), wait).catch(() => {});
    page = await read();
  }
  const operations = page.found.map((found) => ({ ...reportOf(found), payments: matchingPayments(found, query) }));
  return { operations, nextBefore: page.nextBefore };
}
