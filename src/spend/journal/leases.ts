import { now } from "../../core/clock.ts";
import type { Query } from "./database.ts";
import { readTransactions } from "./rows.ts";
import { settle } from "./settle.ts";

/** How long unsigned reservations outlive the last sign of life from the process that made them. */
export const LEASE_MS = 5000;

/** An active operation's sign of life. It is null once the operation's process has been taken for dead. */
export interface Lease {
  id: string;
  leaseUntil: number | null;
}

export const activeLeases = (query: Query, cluster: string): Promise<Lease[]> =>
  query(`SELECT id, lease_until AS "leaseUntil" FROM operations WHERE cluster = ? AND state = 'active'`, cluster);

/** The call's heartbeat starts in the same statement, which spares PostgreSQL a round trip under the write lock. */
export async function startLease(query: Query, id: string, hasCaller: boolean): Promise<void> {
  const sql = "UPDATE operations SET heartbeat = ?, lease_until = ? WHERE id = ?";
  await query(sql, hasCaller ? now() : null, now() + LEASE_MS, id);
}

async function setLease(query: Query, id: string, until: number | null): Promise<void> {
  await query("UPDATE operations SET lease_until = ? WHERE id = ?", until, id);
}

export const renewLease = (query: Query, id: string): Promise<void> => setLease(query, id, now() + LEASE_MS);

/** This is its own proof, because `recordSigned` refuses a released transaction. */
export async function releaseUnsigned(query: Query, id: string, positions?: ReadonlySet<number>): Promise<void> {
  const unsigned = (await readTransactions(query, id)).filter(
    ({ state, position }) => state === "reserved" && (positions?.has(position) ?? true),
  );
  await settle(
    query,
    unsigned.map((record) => ({ ...record, state: "released", fee: "0", changes: [], costs: {} })),
    "reserved",
  );
}

export async function releaseLapsed(query: Query, { id, leaseUntil }: Lease): Promise<void> {
  if ((await query("SELECT id FROM operations WHERE id = ? AND lease_until = ?", id, leaseUntil)).length === 0) return;
  await setLease(query, id, null);
  await releaseUnsigned(query, id);
}
