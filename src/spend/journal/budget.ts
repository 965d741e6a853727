import { now } from "../../core/clock.ts";
import { withDollars } from "../policy/dollars.ts";
import { formatQuantity, type Quantities, tally, toQuantity } from "../policy/quantity.ts";
import { insertRows, queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { type Scope, scopeKey, type TransactionRecord } from "./records.ts";

// `holds` has a row for each amount and the time until which it counts. `totals` is the sum of those that counted at
// the time in `totals_as_of`, so that judging a payment costs the same however many came before it. That time can move
// either way and no hold is deleted for its age, so a total that a wrong clock has lowered comes back with the clock.

const DAY_MS = 24 * 60 * 60 * 1000;

/** Whose totals an operation counts to: the wallet's, and those of the caller who asked for it. */
export interface Payer extends Scope {
  caller?: string;
}

/** What counts against the daily limits now, unsettled operations included. */
export interface Spent {
  today: Quantities;
  caller?: { id: string; today: Quantities };
}

/** One set of totals. A hold's key lacks the scope, so a caller's rows are told apart by a prefix to the token. */
interface Ledger {
  scope: string;
  prefix: string;
}

const walletLedger = (payer: Payer): Ledger => ({ scope: scopeKey(payer), prefix: "" });
const callerLedger = (payer: Payer): Ledger => ({ scope: `${scopeKey(payer)} ${payer.caller}`, prefix: "caller:" });
const ledgersOf = (payer: Payer): Ledger[] => [walletLedger(payer), ...(payer.caller ? [callerLedger(payer)] : [])];

interface Amounts {
  token: string;
  amount: string;
}

interface Hold extends Amounts {
  /** Null while its transaction is open. */
  until: number | null;
}

const tallyRows = (rows: Amounts[]): Quantities => tally(rows.map(({ token, amount }) => [token, amount]));

async function addToTotals(query: Query, scope: string, amounts: Quantities): Promise<void> {
  for (const [token, amount] of amounts) {
    const [row] = await query<Amounts>("SELECT amount FROM totals WHERE scope = ? AND token = ?", scope, token);
    const total = formatQuantity(toQuantity(row?.amount ?? "0") + amount);
    const sql =
      "INSERT INTO totals (scope, token, amount) VALUES (?, ?, ?) ON CONFLICT (scope, token) DO UPDATE SET amount = excluded.amount";
    await query(sql, scope, token, total);
  }
}

async function totalsAsOf(query: Query, scope: string): Promise<number> {
  const [row] = await query<{ as_of: number }>("SELECT as_of FROM totals_as_of WHERE scope = ?", scope);
  return row?.as_of ?? 0;
}

const AS_OF = "COALESCE((SELECT as_of FROM totals_as_of WHERE scope = ?), 0)";

/** What brings the totals to a time: less the holds that have lapsed, plus those that count again if the clock went back. */
const CHANGE = `
  SELECT token, '-' || amount AS amount FROM holds WHERE scope = ? AND counts_until > ${AS_OF} AND counts_until <= ?
  UNION ALL SELECT token, amount FROM holds WHERE scope = ? AND counts_until <= ${AS_OF} AND counts_until > ?`;

const changeValues = (scope: string, time: number): (string | number)[] => [scope, scope, time, scope, scope, time];

async function totalsNow(query: Query, { scope, prefix }: Ledger): Promise<Quantities> {
  const sql = `SELECT token, amount FROM totals WHERE scope = ? UNION ALL ${CHANGE}`;
  const totals = tallyRows(await query<Amounts>(sql, scope, ...changeValues(scope, now())));
  return new Map([...totals].map(([token, amount]) => [token.slice(prefix.length), amount]));
}

export async function spentToday(query: Query, payer: Payer): Promise<Spent> {
  const today = await totalsNow(query, walletLedger(payer));
  if (!payer.caller) return { today };
  return { today, caller: { id: payer.caller, today: await totalsNow(query, callerLedger(payer)) } };
}

/** What the wallet's reserved and pending transactions hold. */
export async function inFlight(query: Query, scope: Scope): Promise<Quantities> {
  const sql = "SELECT token, amount FROM holds WHERE scope = ? AND counts_until IS NULL";
  return tallyRows(await query<Amounts>(sql, scopeKey(scope)));
}

/** Every caller who has spent, on any wallet or cluster. */
export async function callersSeen(query: Query): Promise<string[]> {
  const rows = await query<{ scope: string }>("SELECT DISTINCT scope FROM totals WHERE scope LIKE '% %'");
  return [...new Set(rows.map(({ scope }) => scope.slice(scope.indexOf(" ") + 1)))].sort();
}

export async function updateTotals(query: Query, payer: Payer): Promise<void> {
  for (const { scope } of ledgersOf(payer)) await moveTotals(query, scope);
}

async function moveTotals(query: Query, scope: string): Promise<void> {
  const time = now();
  const change = tallyRows(await query<Amounts>(CHANGE, ...changeValues(scope, time)));
  if (change.size === 0) return;
  await addToTotals(query, scope, change);
  const sql =
    "INSERT INTO totals_as_of (scope, as_of) VALUES (?, ?) ON CONFLICT (scope) DO UPDATE SET as_of = excluded.as_of";
  await query(sql, scope, time);
}

/**
 * Makes the holds of one operation's transactions equal their costs. Each counts until 24 hours after it settles,
 * and for as long as it does not.
 */
export async function hold(query: Query, payer: Payer, transactions: TransactionRecord[]): Promise<void> {
  for (const ledger of ledgersOf(payer)) await holdIn(query, ledger, transactions);
}

/** Formats 1 and 2 kept no totals for callers. Counts what such an operation still holds to its caller. */
export async function holdForCaller(query: Query, operation: Payer & { id: string }): Promise<void> {
  if (!operation.caller) return;
  const { scope, prefix } = callerLedger(operation);
  const sql = `SELECT position, token, amount, counts_until AS "until" FROM holds WHERE operation_id = ?`;
  const holds = (await query<Hold & { position: number }>(sql, operation.id)).map((one) => ({
    ...one,
    token: prefix + one.token,
  }));
  await replaceHolds(query, scope, operation.id, [], holds);
}

async function holdIn(query: Query, { scope, prefix }: Ledger, transactions: TransactionRecord[]): Promise<void> {
  const [first] = transactions;
  if (!first) return;
  const positions = transactions.map(({ position }) => position);
  // The scope is compared as an expression, so that the lookup goes by operation and not through all the scope's holds.
  const theirs = "FROM holds WHERE operation_id = ? AND scope || '' = ? AND position IN";
  const old = await queryIn<Hold>(
    query,
    `SELECT token, amount, counts_until AS "until" ${theirs}`,
    [first.operationId, scope],
    positions,
  );
  if (old.length > 0) await queryIn(query, `DELETE ${theirs}`, [first.operationId, scope], positions);
  const fresh = transactions.flatMap(({ position, costs, prices, state }) => {
    const until = state === "reserved" || state === "pending" ? null : now() + DAY_MS;
    return withDollars(costs, prices).map(([token, amount]) => ({ position, token: prefix + token, amount, until }));
  });
  await replaceHolds(query, scope, first.operationId, old, fresh);
}

/** Stores `fresh`, and moves the totals by its difference from `old`, which is already deleted. */
async function replaceHolds(
  query: Query,
  scope: string,
  operationId: string,
  old: Hold[],
  fresh: (Hold & { position: number })[],
): Promise<void> {
  await insertRows(
    query,
    "holds (operation_id, position, token, scope, amount, counts_until)",
    fresh.map(({ position, token, amount, until }) => [operationId, position, token, scope, amount, until]),
  );
  const asOf = [...fresh, ...old].every(({ until }) => until === null) ? 0 : await totalsAsOf(query, scope);
  const isInTotals = ({ until }: Hold): boolean => until === null || until > asOf;
  const difference = tallyRows([
    ...fresh.filter(isInTotals),
    ...old.filter(isInTotals).map(({ token, amount }) => ({ token, amount: `-${amount}` })),
  ]);
  await addToTotals(query, scope, new Map([...difference].filter(([, amount]) => amount !== 0n)));
}
