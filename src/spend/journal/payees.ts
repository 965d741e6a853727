import { chunk } from "../../core/chunk.ts";
import { insertRows, queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";

/** Wallets shorten an address to about this much, and address poisoners match it. */
const endsOf = (address: string): string => `${address.slice(0, 3)}${address.slice(-3)}`.toLowerCase();

export interface LookAlike {
  address: string;
  paidBefore: string;
}

export async function rememberPayees(query: Query, scope: string, addresses: string[]): Promise<void> {
  const rows = addresses.map((address) => [scope, endsOf(address), address]);
  await insertRows(query, "payees (scope, ends, address)", rows, "ON CONFLICT DO NOTHING");
}

/** Addresses never paid before that begin and end like one that was, by Purser or `elsewhere`. */
export async function findLookAlikes(
  query: Query,
  scope: string,
  addresses: string[],
  elsewhere: string[],
): Promise<LookAlike[]> {
  const found: LookAlike[] = [];
  for (const page of chunk([...new Set(addresses)], 50)) {
    const sql = `SELECT address FROM payees WHERE scope = ? AND ends IN (${page.map(() => "?").join(", ")})`;
    const paid = (await query<{ address: string }>(sql, scope, ...page.map(endsOf))).map(({ address }) => address);
    const ends = new Set(page.map(endsOf));
    paid.push(...elsewhere.filter((address) => ends.has(endsOf(address))));
    for (const address of page.filter((candidate) => !paid.includes(candidate))) {
      const paidBefore = paid.find((known) => endsOf(known) === endsOf(address));
      if (paidBefore) found.push({ address, paidBefore });
    }
  }
  return found;
}

/** Those of these addresses that a confirmed operation has paid. */
export async function findPaidBefore(query: Query, scope: string, addresses: string[]): Promise<Set<string>> {
  const sql = "SELECT address FROM payees WHERE scope = ? AND ends IN";
  const alike = await queryIn<{ address: string }>(query, sql, [scope], [...new Set(addresses.map(endsOf))]);
  const paid = new Set(alike.map(({ address }) => address));
  return new Set(addresses.filter((address) => paid.has(address)));
}

/** For each of these addresses that has been paid as a token account, the wallet that then gained. */
export async function findFormerOwners(query: Query, scope: string, addresses: string[]): Promise<Map<string, string>> {
  const sql = "SELECT written, recipient FROM payments WHERE scope = ? AND written IS NOT NULL AND written IN";
  const rows = await queryIn<{ written: string; recipient: string }>(query, sql, [scope], addresses);
  return new Map(rows.flatMap(({ written, recipient }) => (written === recipient ? [] : [[written, recipient]])));
}

/** Those of these signatures that belong to the journal's own transactions. */
export async function findOwnSignatures(query: Query, cluster: string, signatures: string[]): Promise<Set<string>> {
  const sql = "SELECT signature FROM transactions WHERE cluster = ? AND signature IS NOT NULL AND signature IN";
  const rows = await queryIn<{ signature: string }>(query, sql, [cluster], signatures);
  return new Set(rows.map(({ signature }) => signature));
}
