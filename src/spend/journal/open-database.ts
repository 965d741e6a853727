import type { Settings } from "../../core/settings.ts";
import type { Database } from "./database.ts";
import { openSqliteDatabase } from "./sqlite-database.ts";

export async function openDatabase({ home }: Pick<Settings, "home" | "databaseUrl">): Promise<Database> {
  return openSqliteDatabase(home);
}
