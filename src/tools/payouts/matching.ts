import type { PastPayment } from "../../core/payments.ts";
import type { BatchRow } from "./batch.ts";
import type { EarlierList } from "./history.ts";

/** Whose wallet each name or token account in a list stands for. */
export type Owners = ReadonlyMap<string, string>;

export interface Match {
  /** The rows that these lists paid too. Two equal rows need two payments. */
  rows: BatchRow[];
  /** The other rows whose recipient they paid some other amount. */
  amended: BatchRow[];
  /** The lists that paid any of `rows`, oldest first. */
  by: EarlierList[];
}

/** A recipient is known as written, since a name may change hands, and by its wallet, since it may be respelt. */
function keysOf(amount: string, ...names: (string | undefined)[]): { payees: string[]; keys: string[] } {
  const payees = names.filter((name) => name !== undefined);
  return { payees, keys: payees.map((payee) => `${payee} ${amount}`) };
}

/** Holds rows against those of `payments`, all in the rows' token, that `lists` made. */
export function match(rows: BatchRow[], lists: EarlierList[], payments: PastPayment[], owners: Owners): Match {
  if (lists.length === 0 || payments.length === 0) return { rows: [], amended: [], by: [] };
  const listOf = new Map(lists.map((list) => [list.operationId, list]));
  const keyed = rows.map((row) => ({ row, ...keysOf(row.amount.text, row.to, owners.get(row.to)) }));
  /** The past payments equal to each row's. One that is filed under two keys still answers only one row. */
  const equals = new Map(keyed.flatMap(({ keys }) => keys.map((key) => [key, [] as { isUsed: boolean }[]])));
  const [otherPayees, by] = [new Set<string>(), new Set<EarlierList>()];
  for (const { operationId, amount, writtenAs, to } of payments) {
    const list = listOf.get(operationId);
    if (!list) continue;
    const [{ payees, keys }, past] = [keysOf(amount, writtenAs, to), { isUsed: false }];
    for (const key of keys) equals.get(key)?.push(past);
    if (keys.some((key) => equals.has(key))) by.add(list);
    // Only a list can be an earlier edition of this one.
    else if (list.fingerprint) for (const payee of payees) otherPayees.add(payee);
  }
  const found: Match = { rows: [], amended: [], by: [...by].sort((a, b) => a.createdAt - b.createdAt) };
  for (const { row, payees, keys } of keyed) {
    const past = keys.map((key) => equals.get(key)?.find(({ isUsed }) => !isUsed)).find(Boolean);
    if (past) {
      past.isUsed = true;
      found.rows.push(row);
    } else if (payees.some((payee) => otherPayees.has(payee))) found.amended.push(row);
  }
  return found;
}
