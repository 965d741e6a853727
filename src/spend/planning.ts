import { PurserError } from "../core/errors.ts";
import { approvedTerms } from "./admission.ts";
import { asUnits } from "./approval/terms.ts";
import type { Entry, Journal } from "./journal/journal.ts";
import type { Operation, TransactionRecord } from "./journal/records.ts";
import type { Call } from "./journal/repeats.ts";
import type { Plan, Planning, Sibling } from "./plan.ts";

/** The items that these transactions have settled, or still may. */
function takenItems(transactions: TransactionRecord[]): string[] {
  return transactions
    .filter(({ state }) => state === "confirmed" || state === "pending" || state === "reserved")
    .flatMap(({ items }) => items);
}

function siblingState({ state, partlyDone }: Operation): Sibling["state"] | undefined {
  if (state === "active") return "active";
  if (state === "confirmed") return "finished";
  return partlyDone ? "unfinished" : undefined;
}

async function siblingsOf(journal: Journal, own: Operation, since: number): Promise<Sibling[]> {
  return (await journal.ofTool(own, own.tool, since)).flatMap((other) => {
    const { id, createdAt, updatedAt, details, fingerprint } = other;
    const state = siblingState(other);
    if (!state || id === own.id) return [];
    const items = async (): Promise<string[]> => takenItems((await journal.entry(id))?.transactions ?? []);
    return { operationId: id, state, createdAt, updatedAt, isEqual: fingerprint === own.fingerprint, details, items };
  });
}

export function planningOf(journal: Journal, { operation, transactions }: Entry, call: Call): Planning {
  const approved = approvedTerms(operation);
  return {
    operationId: operation.id,
    done: new Set(takenItems(transactions)),
    createdAt: operation.createdAt,
    isKeyed: call.idempotencyKey !== undefined,
    siblings: (since) => siblingsOf(journal, operation, since),
    approvedReceives: approved && asUnits(approved.receives),
  };
}

/** A second run can skip what the first one paid only if every step says what it settles. */
export function assertResumable({ steps }: Plan, { partlyDone }: Operation, done: ReadonlySet<string>): void {
  if (steps.length <= 1 && !partlyDone) return;
  if (steps.some(({ items }) => !items?.length || items.some((item) => done.has(item)))) {
    throw new PurserError(
      "INTERNAL",
      "A plan of several steps must name each step's items, and leave out those that are done.",
      "Correct the action.",
    );
  }
}
