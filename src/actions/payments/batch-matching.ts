import type { Sibling } from "../../spend/plan.ts";
import { type BatchRow, partsOf } from "./batch-rows.ts";

/** Whose wallet each name or token account in a list stands for. */
export type Owners = ReadonlyMap<string, string>;

export interface Match {
  /** The rows that these lists paid too. Two equal rows need two payments. */
  rows: BatchRow[];
  /** The other rows whose recipient they paid some other amount. */
  amended: BatchRow[];
  /** The lists that paid any of `rows`, oldest first. */
  by: Sibling[];
}

/** A recipient is known as written, since a name may change hands, and by its wallet, since it may be respelt. */
function keysOf(item: string, owner: string | undefined): { payees: string[]; payments: string[] } {
  const { to, token, amount } = partsOf(item);
  const payees = (owner ? [to, owner] : [to]).map((payee) => `${payee} ${token}`);
  return { payees, payments: payees.map((payee) => `${payee} ${amount}`) };
}

export async function match(rows: BatchRow[], lists: Sibling[], owners: Owners): Promise<Match> {
  if (lists.length === 0) return { rows: [], amended: [], by: [] };
  const keyed = rows.map((row) => ({ row, ...keysOf(row.item, owners.get(row.to)) }));
  /** The past payments equal to each row's. One that is filed under two keys still answers only one row. */
  const equals = new Map(keyed.flatMap(({ payments }) => payments.map((key) => [key, [] as { isUsed: boolean }[]])));
  const [otherPayees, by] = [new Set<string>(), new Set<Sibling>()];
  for (const list of lists) {
    for (const { item, paidTo } of await list.items()) {
      const [{ payees, payments }, past] = [keysOf(item, paidTo), { isUsed: false }];
      for (const key of payments) equals.get(key)?.push(past);
      if (payments.some((key) => equals.has(key))) by.add(list);
      else for (const payee of payees) otherPayees.add(payee);
    }
  }
  const found: Match = { rows: [], amended: [], by: [...by] };
  for (const { row, payees, payments } of keyed) {
    const past = payments.map((key) => equals.get(key)?.find(({ isUsed }) => !isUsed)).find(Boolean);
    if (past) {
      past.isUsed = true;
      found.rows.push(row);
    } else if (payees.some((payee) => otherPayees.has(payee))) found.amended.push(row);
  }
  return found;
}
