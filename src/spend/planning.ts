import { PurserError } from "../core/errors.ts";
import { approvedTerms } from "./admission.ts";
import { asUnits } from "./approval/terms.ts";
import type { Entry, Journal } from "./journal/journal.ts";
import { hasActed, type Operation, type TransactionRecord } from "./journal/records.ts";
import { mayHavePaidToken, relatedLists } from "./journal/related-lists.ts";
import type { CallIdentity } from "./journal/repeats.ts";
import type { Survey } from "./journal/siblings.ts";
import type { Plan, Planning, SettledItem, Sibling } from "./plan.ts";
import type { Policy } from "./policy/load-policy.ts";
import { digestOf } from "./policy/shared-policy.ts";

/** The items that these transactions have settled, or still may. */
function takenItems(transactions: TransactionRecord[]): SettledItem[] {
  return transactions
    .filter(({ state }) => state === "confirmed" || state === "pending" || state === "reserved")
    .flatMap(({ items, paidTo }) => items.map((item) => ({ item, paidTo: paidTo?.[item] })));
}

/** Whether a try was put to the owner after the sibling began, or refused while it ran or for having its key. */
function wasHeldBack(attempt: Operation, sibling: Operation): boolean {
  if (attempt.updatedAt < sibling.createdAt) return false;
  // A keyed try waits only because of an earlier sign, and counting it would renew the hold for ever.
  if (attempt.state === "awaiting") return attempt.idempotencyKey === undefined;
  if (attempt.state !== "refused") return attempt.state === "declined";
  const hasItsKey = attempt.idempotencyKey !== undefined && attempt.idempotencyKey === sibling.idempotencyKey;
  return hasItsKey || attempt.createdAt <= sibling.updatedAt;
}

function unclearAt(sibling: Operation, attempts: Operation[]): number | undefined {
  const times = attempts.filter((attempt) => wasHeldBack(attempt, sibling)).map((attempt) => attempt.updatedAt);
  if (sibling.unheard) times.push(sibling.updatedAt);
  return times.length > 0 ? Math.max(...times) : undefined;
}

function siblingsOf(journal: Journal, own: Operation, { operations }: Survey): Sibling[] {
  const others = operations.filter(({ id }) => id !== own.id);
  const equals = others.filter(({ fingerprint }) => fingerprint === own.fingerprint);
  return others.filter(hasActed).map((other) => {
    const { id, state, createdAt, updatedAt, details } = other;
    const ended = state === "confirmed" ? "finished" : "unfinished";
    return {
      operationId: id,
      state: state === "active" ? state : ended,
      createdAt,
      updatedAt,
      fingerprint: other.fingerprint,
      isEqual: other.fingerprint === own.fingerprint,
      unclearAt: unclearAt(other, equals),
      details,
      items: async () => takenItems((await journal.entry(id))?.transactions ?? []),
    };
  });
}

/** What the planner reads of other operations is added to `surveys`, for admission to check. */
export function planningOf(
  journal: Journal,
  { operation, transactions }: Entry,
  call: CallIdentity,
  surveys: Survey[],
): Planning {
  const approved = approvedTerms(operation);
  return {
    operationId: operation.id,
    fingerprint: operation.fingerprint,
    done: new Set(takenItems(transactions).map(({ item }) => item)),
    createdAt: operation.createdAt,
    isKeyed: call.idempotencyKey !== undefined,
    payments: (search) => journal.findPayments(operation, search),
    async siblings(since, tool = operation.tool) {
      const survey = await journal.survey(operation, tool, since);
      surveys.push(survey);
      return siblingsOf(journal, operation, survey);
    },
    async relatedLists({ since, token, recipients, names }) {
      const period = { ...call, tool: operation.tool, since };
      const isPaid = await journal.read((query) => mayHavePaidToken(query, period, token));
      const to = isPaid ? await recipients() : undefined;
      const operations = await journal.read((query) =>
        relatedLists(query, operation, period, { token, to: to ?? [] }, names),
      );
      const survey = { tool: operation.tool, since, operations, paying: { token, to } };
      surveys.push(survey);
      return siblingsOf(journal, operation, survey);
    },
    approvedReceives: approved && asUnits(approved.receives),
    approvedSpends: approved && asUnits(approved.outflows),
  };
}

export function limitsDigestOf({ mode, limits, callers }: Policy): string {
  const plain = (_key: string, value: unknown): unknown =>
    value instanceof Map ? [...value] : typeof value === "bigint" ? String(value) : value;
  return digestOf(JSON.stringify([mode, limits, callers], plain));
}

/** A second run can skip what the first one paid only if every step says what it settles. */
export function assertResumable(
  { steps, continues }: Plan,
  { partlyDone }: Operation,
  done: ReadonlySet<string>,
): void {
  if (steps.length <= 1 && !partlyDone && !continues) return;
  if (steps.some(({ items }) => !items?.length || items.some((item) => done.has(item)))) {
    throw new PurserError(
      "INTERNAL",
      "A plan of several steps or stages must name each step's items, and leave out those that are done.",
      "Correct the action.",
    );
  }
}
