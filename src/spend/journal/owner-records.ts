import type { Query } from "./database.ts";

/** Something that the owner has set or agreed to, which every process shares. */
export interface OwnerRecord<Value = unknown> {
  collection: string;
  key: string;
  /** JSON. Null removes the record. */
  value: Value;
}

/** The collection of the spend path's own switches. No plan can write to it. */
export const SWITCHES = "";
/** Among them, the policy that replicas share. */
export const POLICY_KEY = "policy";

export async function putRecord(query: Query, { collection, key, value }: OwnerRecord): Promise<void> {
  await query("DELETE FROM owner_records WHERE collection = ? AND name = ?", collection, key);
  if (value === null) return;
  const sql = "INSERT INTO owner_records (collection, name, record) VALUES (?, ?, ?)";
  await query(sql, collection, key, JSON.stringify(value));
}

export async function getRecord<Value>(query: Query, collection: string, key: string): Promise<Value | undefined> {
  const sql = "SELECT record FROM owner_records WHERE collection = ? AND name = ?";
  const [row] = await query<{ record: string }>(sql, collection, key);
  return row && JSON.parse(row.record);
}

export async function listRecords<Value>(query: Query, collection: string): Promise<OwnerRecord<Value>[]> {
  const sql = "SELECT name, record FROM owner_records WHERE collection = ? ORDER BY name";
  const rows = await query<{ name: string; record: string }>(sql, collection);
  return rows.map(({ name, record }) => ({ collection, key: name, value: JSON.parse(record) }));
}
