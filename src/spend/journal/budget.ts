import { formatQuantity, type Quantities, tally, toQuantity } from "../policy/quantity.ts";
import { insertRows, queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import type { TransactionRecord } from "./records.ts";

// `holds` has a row for each amount that counts now, and `totals` their sum, so that judging a payment
// costs the same however many came before it.

const DAY_MS = 24 * 60 * 60 * 1000;

interface Amounts {
  token: string;
  amount: string;
}

const tallyRows = (rows: Amounts[]): Quantities => tally(rows.map(({ token, amount }) => [token, amount]));

async function addToTotals(query: Query, scope: string, amounts: Quantities, sign: bigint): Promise<void> {
  for (const [token, amount] of amounts) {
    const [row] = await query<Amounts>("SELECT amount FROM totals WHERE scope = ? AND token = ?", scope, token);
    const total = formatQuantity(toQuantity(row?.amount ?? "0") + sign * amount);
    const sql =
      "INSERT INTO totals (scope, token, amount) VALUES (?, ?, ?) ON CONFLICT (scope, token) DO UPDATE SET amount = excluded.amount";
    await query(sql, scope, token, total);
  }
}

const agedOut = async (query: Query, scope: string, now: number): Promise<Quantities> =>
  tallyRows(await query<Amounts>("SELECT token, amount FROM holds WHERE scope = ? AND counts_until <= ?", scope, now));

/** What counts against the daily limits now. */
export async function spentToday(query: Query, scope: string): Promise<Quantities> {
  const totals = tallyRows(await query<Amounts>("SELECT token, amount FROM totals WHERE scope = ?", scope));
  for (const [token, amount] of await agedOut(query, scope, Date.now()))
    totals.set(token, (totals.get(token) ?? 0n) - amount);
  return totals;
}

export async function dropAgedHolds(query: Query, scope: string): Promise<void> {
  const now = Date.now();
  await addToTotals(query, scope, await agedOut(query, scope, now), -1n);
  await query("DELETE FROM holds WHERE scope = ? AND counts_until <= ?", scope, now);
}

/**
 * Makes the holds of one operation's transactions equal their costs. Each counts until 24 hours after it settles,
 * and for as long as it does not.
 */
export async function hold(query: Query, scope: string, transactions: TransactionRecord[]): Promise<void> {
  const [first] = transactions;
  if (!first) return;
  const positions = transactions.map(({ position }) => position);
  const theirs = "FROM holds WHERE operation_id = ? AND position IN";
  const old = await queryIn<Amounts>(query, `SELECT token, amount ${theirs}`, [first.operationId], positions);
  if (old.length > 0) await queryIn(query, `DELETE ${theirs}`, [first.operationId], positions);
  const rows = transactions.flatMap(({ operationId, position, costs, state }) => {
    const until = state === "reserved" || state === "pending" ? null : Date.now() + DAY_MS;
    return Object.entries(costs).map(([token, amount]) => [operationId, position, token, scope, amount, until]);
  });
  await insertRows(query, "holds (operation_id, position, token, scope, amount, counts_until)", rows);
  const difference = tally([
    ...transactions.flatMap(({ costs }) => Object.entries(costs)),
    ...old.map(({ token, amount }) => [token, `-${amount}`] as const),
  ]);
  await addToTotals(query, scope, new Map([...difference].filter(([, amount]) => amount !== 0n)), 1n);
}
