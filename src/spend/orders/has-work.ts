import type { Query } from "../journal/database.ts";

/** Whether any order needs a server, now or later. It is all that a server with no orders ever asks about them. */
export async function hasOrderWork(query: Query, canNotify: boolean): Promise<boolean> {
  const news = canNotify ? " OR EXISTS (SELECT 1 FROM order_events WHERE announce_at IS NOT NULL)" : "";
  const sql = `SELECT 1 AS found WHERE EXISTS (SELECT 1 FROM orders WHERE due_at IS NOT NULL)${news}`;
  return (await query(sql)).length > 0;
}
