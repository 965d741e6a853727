import { PurserError } from "../../core/errors.ts";
import type { Planning, Sibling } from "../../spend/plan.ts";
import { StartAfresh } from "../../spend/planning.ts";
import { counted, namedLines } from "../../tools/payouts/lines.ts";
import { isBygone, isDeliberate, remembered } from "./batch-history.ts";
import { type Match, match, type Owners } from "./batch-matching.ts";
import type { BatchRow } from "./batch-rows.ts";

// An edited list is a new operation, so the journal's protection against repeats does not cover it.

export interface Overlap {
  /** The rows to pay now. */
  due: BatchRow[];
  skipped: number;
  doubts: string[];
  warnings: string[];
}

type Compare = (rows: BatchRow[], lists: Sibling[]) => Promise<Match>;

/** The remedy must be safe whatever the other list goes on to pay, so it is never a plain repeat. */
function assertEnded({ by }: Match, since: string | undefined): void {
  const active = by.find(({ state }) => state === "active")?.operationId;
  if (!active) return;
  throw new PurserError(
    "INVALID_INPUT",
    `Operation ${active} is still paying some of the same rows.`,
    `Do not pay them again. Wait until get_operations shows its outcome; then, to pay any that are left, send this list with skipPaidSince: "${since ?? by[0]?.operationId}".`,
  );
}

function paidAlready({ rows, by: [first, ...later] }: Match): string {
  const others = later.length > 0 ? ` and ${counted(later.length, "later list")}` : "";
  const when = new Date(first?.createdAt ?? 0).toISOString();
  return `Operation ${first?.operationId} of ${when}${others} already paid ${counted(rows.length, "row")} of this list`;
}

function amendedWarning({ amended }: Match): string[] {
  return amended.length > 0 ? [`A recent list paid another amount to the recipient on ${namedLines(amended)}.`] : [];
}

/** Where this list carries on from another, a changed amount is more likely a correction than a second payment. */
function amendedDoubt({ amended }: Match): string[] {
  const doubt = `The earlier list already paid another amount to the recipient of ${counted(amended.length, "row")}, who would get both.`;
  return amended.length > 0 ? [doubt] : [];
}

async function skipPaid(
  rows: BatchRow[],
  since: string,
  lists: Sibling[],
  compare: Compare,
  planning: Planning,
): Promise<Overlap> {
  const start = lists.find(({ operationId }) => operationId === since)?.createdAt;
  if (start === undefined) {
    const problem = "skipPaidSince names no payout of this wallet that has paid anything.";
    throw new PurserError("NOT_FOUND", problem, "Give the earlier list's operationId, or leave it out.");
  }
  const later = lists.filter(({ updatedAt, state }) => updatedAt >= start || state === "active");
  const paid = await compare(rows, later);
  if (paid.rows.length === rows.length)
    throw new PurserError("INVALID_INPUT", `${paidAlready(paid)}, and none is left.`, "There is nothing more to do.");
  const left = new Set(paid.rows);
  const skipping = left.size > 0 ? [`${paidAlready(paid)}. Left out: ${namedLines(paid.rows)}.`] : [];
  const due = rows.filter((row) => !left.has(row));
  const earlier = (await remembered(lists, planning)).filter(
    (list) => !later.some(({ operationId }) => operationId === list.operationId),
  );
  const older = await questionPaid(due, earlier, compare, planning);
  return {
    due,
    skipped: left.size,
    doubts: [...amendedDoubt(paid), ...older.doubts],
    warnings: [...skipping, ...amendedWarning(paid), ...older.warnings],
  };
}

async function questionPaid(
  rows: BatchRow[],
  lists: Sibling[],
  compare: Compare,
  planning: Planning,
): Promise<Overlap> {
  const deliberate = lists.filter((list) => isDeliberate(list, planning));
  const doubtful = await compare(
    rows,
    lists.filter((list) => !deliberate.includes(list)),
  );
  const paid = doubtful.rows.length > 0 ? doubtful : await compare(rows, deliberate);
  const unfinished = lists.filter(({ state }) => state === "unfinished");
  const again =
    paid.rows.length > 0 ? [`${paidAlready(paid)}. This call includes them again: ${namedLines(paid.rows)}.`] : [];
  const doubt = `${paidAlready(doubtful)}, and it would pay them again. To pay only the others, add skipPaidSince: "${doubtful.by[0]?.operationId}".`;
  return {
    due: rows,
    skipped: 0,
    doubts: doubtful.rows.length > 0 ? [doubt] : amendedDoubt(await compare(rows, unfinished)),
    warnings: [...again, ...amendedWarning(doubtful)],
  };
}

/** Holds the rows that are still open against what other lists have paid. `findOwners` asks the node, so it runs only if there are any. */
export async function findOverlap(
  rows: BatchRow[],
  since: string | undefined,
  planning: Planning,
  findOwners: () => Promise<Owners>,
): Promise<Overlap> {
  const lists = await planning.siblings(0);
  let owners: Owners | undefined;
  const compare: Compare = async (some, others) => {
    if (others.length > 0) owners ??= await findOwners();
    const found = await match(some, others, owners ?? new Map());
    assertEnded(found, since);
    return found;
  };
  // Without a key, only the rows say that this is the rest of an old list and not the next round of it.
  if (planning.done.size > 0 && !planning.isKeyed) {
    const later = lists.filter(({ updatedAt }) => updatedAt >= planning.createdAt);
    if (isBygone(lists, since, planning) || (await compare(rows, later)).rows.length === rows.length)
      throw new StartAfresh();
  }
  if (since !== undefined) return skipPaid(rows, since, lists, compare, planning);
  return questionPaid(rows, await remembered(lists, planning), compare, planning);
}
