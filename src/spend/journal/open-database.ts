import type { Settings } from "../../core/settings.ts";
import type { Database } from "./database.ts";
import { openSqliteDatabase } from "./sqlite-database.ts";

export async function openDatabase({ home, databaseUrl }: Pick<Settings, "home" | "databaseUrl">): Promise<Database> {
  if (!databaseUrl) return openSqliteDatabase(home);
  return new (await import("./postgres-database.ts")).PostgresDatabase(databaseUrl);
}
