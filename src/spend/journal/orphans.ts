import { now } from "../../core/clock.ts";
import type { Query } from "./database.ts";

/** A process that is alive clears its own lapsed leases well within this. */
const GRACE_MS = 3000;

/** Whether any operation is under way that no process seems to follow. */
export async function hasOrphans(query: Query): Promise<boolean> {
  const sql = "SELECT id FROM operations WHERE state = 'active' AND lease_until < ? LIMIT 1";
  return (await query(sql, now() - GRACE_MS)).length > 0;
}
