import { join } from "node:path";
import pLimit from "p-limit";
import { Sqlite, type SqlValue } from "../../core/sqlite.ts";
import { type Database, migrations, type Query } from "./database.ts";

export const journalPath = (home: string): string => join(home, "journal.db");

export function openSqliteDatabase(home: string): Database {
  const sqlite = new Sqlite(journalPath(home), migrations("INTEGER PRIMARY KEY"), "FULL");
  const query: Query = async <Row>(sql: string, ...values: SqlValue[]) => {
    if (/^\s*SELECT/.test(sql)) return sqlite.all<Row>(sql, ...values);
    sqlite.run(sql, ...values);
    return [];
  };
  // One connection, so one transaction at a time.
  const inTurn = pLimit(1);
  const transaction = <T>(mode: string, work: (query: Query) => Promise<T>): Promise<T> =>
    inTurn(async () => {
      sqlite.exec(`BEGIN ${mode}`);
      try {
        const result = await work(query);
        sqlite.exec("COMMIT");
        return result;
      } catch (error) {
        sqlite.rollBack();
        throw error;
      }
    });
  return {
    read: (work) => transaction("DEFERRED", work),
    write: (work) => transaction("IMMEDIATE", work),
    close: () => inTurn(() => sqlite.close()),
  };
}
