import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Settings } from "../../core/settings.ts";
import type { Database } from "./database.ts";
import { HomeMark } from "./mark.ts";
import { openSqliteDatabase } from "./sqlite-database.ts";

export type JournalPlace = Pick<Settings, "home" | "databaseUrl">;

/** One for each host, port and database, so that a new password changes nothing. */
export function postgresMark(home: string, databaseUrl: string): HomeMark {
  const place = databaseUrl.replace(/^[^?]*@|^[^/]*\/\//, "").replace(/\?.*/, "");
  const name = createHash("sha256").update(place).digest("hex").slice(0, 12);
  return new HomeMark(join(home, `journal-${name}.mark`), true);
}

export async function openDatabase({ home, databaseUrl }: JournalPlace): Promise<Database> {
  if (!databaseUrl) return openSqliteDatabase(home);
  const { PostgresDatabase } = await import("./postgres-database.ts");
  const mark = postgresMark(home, databaseUrl);
  return mark.guard(new PostgresDatabase(databaseUrl, mark));
}
