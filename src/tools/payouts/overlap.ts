import { withAdvice } from "../../core/advice.ts";
import { PurserError, StartAfresh } from "../../core/errors.ts";
import { asSpent } from "../../core/known-tokens.ts";
import type { BatchRow } from "./batch.ts";
import {
  asLists,
  type EarlierList,
  horizonOf,
  isBygone,
  isDeliberate,
  type Ledger,
  remembered,
  searchFor,
} from "./history.ts";
import { counted, namedLines } from "./lines.ts";
import { type Match, match, type Owners } from "./matching.ts";

// A list is held even against payments whose outcome was delivered, since an edited list often keeps paid rows.

export interface Overlap {
  /** The rows to pay now. */
  due: BatchRow[];
  skipped: number;
  doubts: string[];
  warnings: string[];
}

type Compare = (rows: BatchRow[], lists: EarlierList[]) => Match;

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
  const others = later.length > 0 ? ` and ${counted(later.length, "later operation")}` : "";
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

/** Leaves out the rows that `later` paid, and questions the rest against the `older` lists. */
function skipPaid(
  rows: BatchRow[],
  later: EarlierList[],
  older: EarlierList[],
  compare: Compare,
  ledger: Ledger,
): Overlap {
  const paid = compare(rows, later);
  if (paid.rows.length === rows.length)
    throw new PurserError("INVALID_INPUT", `${paidAlready(paid)}, and none is left.`, "There is nothing more to do.");
  const left = new Set(paid.rows);
  const skipping = left.size > 0 ? [`${paidAlready(paid)}. Left out: ${namedLines(paid.rows)}.`] : [];
  const due = rows.filter((row) => !left.has(row));
  const { doubts, warnings } = questionPaid(due, older, compare, ledger);
  return {
    due,
    skipped: left.size,
    doubts: [...amendedDoubt(paid), ...doubts],
    warnings: [...skipping, ...amendedWarning(paid), ...warnings],
  };
}

function questionPaid(rows: BatchRow[], lists: EarlierList[], compare: Compare, ledger: Ledger): Overlap {
  const deliberate = lists.filter((list) => isDeliberate(list, ledger));
  const doubtful = compare(
    rows,
    lists.filter((list) => !deliberate.includes(list)),
  );
  const paid = doubtful.rows.length > 0 ? doubtful : compare(rows, deliberate);
  const unfinished = lists.filter(({ state }) => state === "unfinished");
  const again =
    paid.rows.length > 0 ? [`${paidAlready(paid)}. This call includes them again: ${namedLines(paid.rows)}.`] : [];
  const doubt = withAdvice(
    `${paidAlready(doubtful)}, and it would pay them again.`,
    `to pay only the others, add skipPaidSince: "${doubtful.by[0]?.operationId}".`,
  );
  return {
    due: rows,
    skipped: 0,
    doubts: doubtful.rows.length > 0 ? [doubt] : amendedDoubt(compare(rows, unfinished)),
    warnings: [...again, ...amendedWarning(doubtful)],
  };
}

/** When the operation that `skipPaidSince` names first paid. */
async function startOf(operationId: string, ledger: Ledger): Promise<number> {
  const [first] = await ledger.payments({ operationId, limit: 1 });
  if (first) return first.time;
  const problem = "skipPaidSince names no payout of this wallet that has paid anything.";
  throw new PurserError("NOT_FOUND", problem, "Give the earlier list's operationId, or leave it out.");
}

/**
 * Holds the rows that are still open against what their recipients have been paid.
 * `findOwners` asks the node, so it runs only if this token has been paid at all.
 */
export async function findOverlap(
  { rows, token }: { rows: BatchRow[]; token: string },
  since: string | undefined,
  ledger: Ledger,
  findOwners: () => Promise<Owners>,
): Promise<Overlap> {
  const start = since === undefined ? undefined : await startOf(since, ledger);
  const from = (time: number, all: EarlierList[]): EarlierList[] =>
    all.filter(({ updatedAt, state }) => updatedAt >= time || state === "active");
  let [owners, to]: [Owners, string[]] = [new Map(), []];
  const lists = await ledger.relatedLists({
    since: horizonOf(ledger, start),
    token: asSpent(token),
    names: since,
    async recipients() {
      owners = await findOwners();
      to = [...new Set([...rows.map((row) => row.to), ...owners.values()])];
      return to;
    },
  });
  const heldLists = await remembered(lists, ledger);

  const search = searchFor([...heldLists, ...from(start ?? ledger.createdAt, lists)], token, ledger, start);
  const payments = await ledger.payments({ ...search, to });
  const others = asLists(payments, lists, ledger);
  const [all, held] = [
    [...lists, ...others],
    [...heldLists, ...(await remembered(others, ledger))],
  ];
  const compare: Compare = (some, against) => {
    const found = match(some, against, payments, owners);
    assertEnded(found, since);
    return found;
  };

  // Without a key, only the rows say that this is the rest of an old list and not the next round of it.
  if (ledger.done.size > 0 && !ledger.isKeyed) {
    if (
      (await isBygone(lists, since, ledger)) ||
      compare(rows, from(ledger.createdAt, all)).rows.length === rows.length
    )
      throw new StartAfresh();
  }
  if (start === undefined) return questionPaid(rows, held, compare, ledger);
  const later = from(lists.find(({ operationId }) => operationId === since)?.createdAt ?? start, all);
  const older = held.filter((list) => !later.some(({ operationId }) => operationId === list.operationId));
  return skipPaid(rows, later, older, compare, ledger);
}
