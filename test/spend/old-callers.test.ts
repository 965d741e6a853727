import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sqlite } from "../../src/core/sqlite.ts";
import { migrations } from "../../src/spend/journal/database.ts";
import { Journal } from "../../src/spend/journal/journal.ts";
import { openSqliteDatabase } from "../../src/spend/journal/sqlite-database.ts";
import { formatQuantity } from "../../src/spend/policy/quantity.ts";
import { skipAhead } from "../support/clock.ts";
import { tempFolder } from "../support/purser.ts";

test("what a caller spent in a format 2 journal counts to that caller until its day is over", async () => {
  const home = tempFolder();
  copyFileSync("test/spend/fixtures/journal-2.db", join(home, "journal.db"));
  const old = new Sqlite(join(home, "journal.db"), migrations("").slice(0, 2), "FULL");
  old.exec("UPDATE operations SET record = json_set(record, '$.caller', 'token')");
  old.close();
  const written = JSON.parse(readFileSync("test/spend/fixtures/journal-2.json", "utf8"));
  skipAhead(written.writtenAt - Date.now());
  const journal = new Journal(async () => openSqliteDatabase(home));
  const [{ operation }] = await journal.entries(1);
  const spent = async () => formatQuantity((await journal.spentToday(operation)).caller.today.get("SOL"));
  expect(await spent()).toBe(written.limits[0].spentToday);
  skipAhead(25 * 3_600_000);
  // The pending payment alone is left.
  expect(await spent()).toBe("0.500005");
  await journal.close();
});
