import { PurserError } from "../../core/errors.ts";
import type { Planning, Sibling } from "../../spend/plan.ts";
import { counted, namedLines } from "../../tools/payouts/lines.ts";
import { type BatchRow, payeeOf, paymentOf } from "./batch-rows.ts";

// An edited list is a new operation, so the journal's protection against repeats does not cover it.

const HOUR_MS = 60 * 60 * 1000;
/** How long a list is remembered. A finished one is forgotten in time for a weekly payroll. */
const REMEMBERED_MS = { finished: 6 * 24 * HOUR_MS, unfinished: 30 * 24 * HOUR_MS };
/** After this, a new key is taken for the next day's payout rather than a second try. */
const NEXT_ROUND_MS = 12 * HOUR_MS;

export interface Overlap {
  /** The rows to pay now. */
  due: BatchRow[];
  skipped: number;
  doubts: string[];
  warnings: string[];
}

interface Match {
  /** The rows that these lists paid too. Two equal rows need two payments. */
  rows: BatchRow[];
  /** The other rows whose recipient they paid some other amount. */
  amended: BatchRow[];
  /** The lists that paid any of `rows`, oldest first. */
  by: Sibling[];
}

async function match(rows: BatchRow[], lists: Sibling[]): Promise<Match> {
  const wanted = new Set(rows.map(({ payment }) => payment));
  const [timesPaid, otherPayees, by] = [new Map<string, number>(), new Set<string>(), new Set<Sibling>()];
  for (const list of lists) {
    for (const payment of (await list.items()).map(paymentOf)) {
      if (wanted.has(payment)) {
        timesPaid.set(payment, (timesPaid.get(payment) ?? 0) + 1);
        by.add(list);
      } else otherPayees.add(payeeOf(payment));
    }
  }
  const found: Match = { rows: [], amended: [], by: [...by] };
  for (const row of rows) {
    const times = timesPaid.get(row.payment) ?? 0;
    timesPaid.set(row.payment, times - 1);
    if (times > 0) found.rows.push(row);
    else if (otherPayees.has(payeeOf(row.payment))) found.amended.push(row);
  }
  const active = found.by.find(({ state }) => state === "active");
  if (active) {
    const problem = `Operation ${active.operationId} is still paying some of the same rows.`;
    throw new PurserError(
      "INVALID_INPUT",
      problem,
      "Wait until get_operations shows its outcome, then repeat this call.",
    );
  }
  return found;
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

/** An unfinished list counts as finished once another has paid what it left. */
function withTakeovers(lists: Sibling[]): Sibling[] {
  const states = lists.map(({ state }) => state);
  for (const [end, { state, details }] of lists.entries()) {
    const start = lists.findIndex(({ operationId }) => operationId === details.skipPaidSince);
    if (state !== "finished" || start < 0) continue;
    for (let index = start; index < end; index++) if (states[index] === "unfinished") states[index] = "finished";
  }
  return lists.map((list, index) => ({ ...list, state: states[index] ?? list.state }));
}

async function skipPaid(rows: BatchRow[], since: string, planning: Planning): Promise<Overlap> {
  const lists = await planning.siblings(0);
  const start = lists.find(({ operationId }) => operationId === since)?.createdAt;
  if (start === undefined) {
    const problem = "skipPaidSince names no payout of this wallet that has paid anything.";
    throw new PurserError("NOT_FOUND", problem, "Give the earlier list's operationId, or leave it out.");
  }
  const isLater = ({ updatedAt, state }: Sibling): boolean => updatedAt >= start || state === "active";
  const paid = await match(rows, lists.filter(isLater));
  if (paid.rows.length === rows.length)
    throw new PurserError("INVALID_INPUT", `${paidAlready(paid)}, and none is left.`, "There is nothing more to do.");
  const left = new Set(paid.rows);
  const skipping = left.size > 0 ? [`${paidAlready(paid)}. Left out: ${namedLines(paid.rows)}.`] : [];
  const due = rows.filter((row) => !left.has(row));
  const older = await questionPaid(
    due,
    withTakeovers(lists).filter((list) => !isLater(list)),
    planning,
  );
  return {
    due,
    skipped: left.size,
    doubts: [...amendedDoubt(paid), ...older.doubts],
    warnings: [...skipping, ...amendedWarning(paid), ...older.warnings],
  };
}

async function questionPaid(rows: BatchRow[], others: Sibling[], { createdAt, isKeyed }: Planning): Promise<Overlap> {
  const lists = others.filter(
    ({ state, updatedAt }) => state === "active" || updatedAt > createdAt - REMEMBERED_MS[state],
  );
  const isDeliberate = ({ state, isEqual, updatedAt }: Sibling): boolean =>
    isKeyed && state === "finished" && updatedAt <= createdAt && (isEqual || updatedAt < createdAt - NEXT_ROUND_MS);
  const doubtful = await match(
    rows,
    lists.filter((list) => !isDeliberate(list)),
  );
  const paid = doubtful.rows.length > 0 ? doubtful : await match(rows, lists.filter(isDeliberate));
  const unfinished = lists.filter(({ state }) => state === "unfinished");
  const again =
    paid.rows.length > 0 ? [`${paidAlready(paid)}. This call includes them again: ${namedLines(paid.rows)}.`] : [];
  const doubt = `${paidAlready(doubtful)}, and it would pay them again. To pay only the others, add skipPaidSince: "${doubtful.by[0]?.operationId}".`;
  return {
    due: rows,
    skipped: 0,
    doubts: doubtful.rows.length > 0 ? [doubt] : amendedDoubt(await match(rows, unfinished)),
    warnings: [...again, ...amendedWarning(doubtful)],
  };
}

/** Holds the rows that are still open against what other lists have paid. */
export async function findOverlap(rows: BatchRow[], since: string | undefined, planning: Planning): Promise<Overlap> {
  if (since !== undefined) return skipPaid(rows, since, planning);
  const lists = await planning.siblings(planning.createdAt - REMEMBERED_MS.unfinished);
  return questionPaid(rows, withTakeovers(lists), planning);
}
