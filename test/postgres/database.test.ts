import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sqlite } from "../../src/core/sqlite.ts";
import { migrations } from "../../src/spend/journal/database.ts";
import { Journal } from "../../src/spend/journal/journal.ts";
import { openDatabase } from "../../src/spend/journal/open-database.ts";
import { journalSettings, runSql } from "../support/journal.ts";
import { atEnd, startPurser, tempFolder } from "../support/purser.ts";

const newUrl = async () => (await journalSettings()).PURSER_DATABASE_URL;

/** Each has connections of its own, as another process would. */
async function open(databaseUrl) {
  const database = await openDatabase({ home: tempFolder(), databaseUrl });
  atEnd(() => database.close());
  return database;
}
const WAITING = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
const waitingAt = async (url) => (await runSql(url, WAITING)).length;
const count = async (query) => (await query("SELECT count(*) AS count FROM payees"))[0].count;
const addNext = async (query) => query("INSERT INTO payees VALUES ('scope', 'ends', ?)", String(await count(query)));

test("replicas that start together migrate once, and then write one at a time", async () => {
  const url = await newUrl();
  await runSql(
    url,
    `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_isolation = serializable`,
  );
  const all = await Promise.all(Array.from({ length: 6 }, () => open(url)));
  await Promise.all(all.flatMap((database) => Array.from({ length: 10 }, () => database.write(addNext))));
  expect(await all[0].read(count)).toBe(60);
  expect(await runSql(url, "SELECT version FROM purser.format")).toEqual([{ version: 4 }]);
});

test("a write waits for those of its own wallet and of the whole journal, and for no other", async () => {
  const url = await newUrl();
  const [holder, other, byScope, byOperation, whole] = await Promise.all(Array.from({ length: 5 }, () => open(url)));
  await holder.write((query) =>
    query("INSERT INTO operations (id, cluster, scope, state, recency, record) VALUES ('one', '', 'a', '', 0, '')"),
  );
  const done = [];
  const note = (name) => async () => done.push(name);
  const waiting = () => waitingAt(url);
  for (const database of [other, byScope, byOperation, whole]) await database.read(count);

  let later;
  await holder.write(
    async () => {
      await other.write(note("other"), { scope: "b" });
      later = [byScope.write(note("scope"), { scope: "a" }), byOperation.write(note("id"), { operations: ["one"] })];
      await expect.poll(waiting, { timeout: 4000 }).toBe(2);
      later.push(whole.write(note("whole")));
      await expect.poll(waiting, { timeout: 4000 }).toBe(3);
      done.push("holder");
    },
    { scope: "a" },
  );
  await Promise.all(later);
  expect([done.slice(0, 2), done.at(-1)]).toEqual([["other", "holder"], "whole"]);
});

test("wallets that share a home folder write side by side, and the journal is never taken for lost", async () => {
  const [databaseUrl, home] = [await newUrl(), tempFolder()];
  const all = await Promise.all(["a", "b", "c"].map(() => openDatabase({ home, databaseUrl })));
  atEnd(() => Promise.all(all.map((database) => database.close())));
  await all[0].write(count);
  await Promise.all(
    all.flatMap((database, scope) => Array.from({ length: 40 }, () => database.write(count, { scope: `${scope}` }))),
  );
  expect(await all[0].read((query) => query("SELECT writes FROM home_marks"))).toEqual([{ writes: 121 }]);
});

test("wallets that share a home folder do not wait for each other, and the loss of the last write shows", async () => {
  const [databaseUrl, home] = [await newUrl(), tempFolder()];
  const [one, other] = await Promise.all(["a", "b"].map(() => openDatabase({ home, databaseUrl })));
  atEnd(() => Promise.all([one.close(), other.close()]));
  for (const database of [one, other]) await database.write(count);

  let [beside, isDone] = [undefined, false];
  await one.write(
    async () => {
      beside = other.write(count, { scope: "b" }).then(() => (isDone = true));
      await expect.poll(async () => isDone || (await waitingAt(databaseUrl)) > 0, { timeout: 4000 }).toBe(true);
      expect.soft(isDone).toBe(true);
    },
    { scope: "a" },
  );
  await beside;
  await runSql(databaseUrl, "UPDATE purser.home_marks SET writes = writes - 1");
  await expect(one.read(count)).rejects.toThrow("rolled back");
});

test("a journal of format 1 is upgraded whole", async () => {
  const [url, path] = [await newUrl(), join(tempFolder(), "journal.db")];
  const [first] = migrations("BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
  copyFileSync("test/spend/fixtures/journal-1.db", path);
  const stored = new Sqlite(path, [first], "FULL");
  const columns = "id, cluster, scope, idempotency_key, fingerprint, state, recency, record";
  const rows = stored.all(`SELECT ${columns} FROM operations ORDER BY seq`);
  stored.close();
  const literal = (value) => (typeof value === "string" ? `$text$${value}$text$` : String(value));
  const values = rows.map((row) => `(${Object.values(row).map(literal)})`);
  await runSql(
    url,
    `CREATE SCHEMA purser; SET search_path = purser; CREATE TABLE format AS SELECT 1 AS version; ${first}
    INSERT INTO operations (${columns}) VALUES ${values}`,
  );

  const journal = new Journal(() => open(url));
  const written = rows.map(({ record }) => JSON.parse(record));
  expect((await journal.entries(100)).map(({ operation }) => operation).reverse()).toEqual(written);
  expect((await journal.survey(written[0], "transfer", 0)).operations).toEqual(
    written.filter(({ tool }) => tool === "transfer"),
  );
  expect(await runSql(url, "SELECT version FROM purser.format")).toEqual([{ version: 4 }]);
});

test("a read sees one state, and a write that throws leaves nothing", async () => {
  const database = await open(await newUrl());
  const seen = await database.read(async (query) => [
    await count(query),
    await database.write(addNext),
    await count(query),
  ]);
  expect(seen).toEqual([0, [], 0]);
  await expect(database.write((query) => addNext(query).then(() => Promise.reject(new Error("no"))))).rejects.toThrow(
    "no",
  );
  expect(await database.read(count)).toBe(1);
});

test("a write waits for the disk even where the database is set not to", async () => {
  const database = await open(`${await newUrl()}?options=-c synchronous_commit=off`);
  const show = (query) => query("SHOW synchronous_commit");
  expect([await database.read(show), await database.write(show)]).toEqual([
    [{ synchronous_commit: "off" }],
    [{ synchronous_commit: "on" }],
  ]);
});

test("a replica that freezes holding the lock loses it, and its write", async () => {
  const url = await newUrl();
  const [frozen, other] = [await open(url), await open(url)];
  await expect(frozen.write((query) => addNext(query).then(() => other.write(addNext)))).rejects.toThrow(/PostgreSQL/);
  expect(await frozen.read(count)).toBe(1);
});

test("a newer format stops the writes of a running replica, and a new one", async () => {
  const url = await newUrl();
  const running = await open(url);
  await running.write(addNext);
  await runSql(url, "UPDATE purser.format SET version = 99");
  await expect(running.write(addNext)).rejects.toThrow(/format version 99/);
  await expect((await open(url)).read(count)).rejects.toThrow(/format version 99/);
});

test("a user who may not create a schema is told so, and can work in one made for them", async () => {
  const url = new URL(await newUrl());
  const [admin, role] = [url.href, url.pathname.slice(1)];
  await runSql(admin, `CREATE ROLE ${role} LOGIN PASSWORD 'a,b@c'; CREATE TABLE operations (unrelated text)`);
  Object.assign(url, { username: role, password: "a,b@c" });
  const purser = await startPurser({ PURSER_DATABASE_URL: url.href });
  expect(await purser.refusal("get_operations")).toMatch(/^JOURNAL_UNAVAILABLE.*schema purser/);
  await runSql(admin, `CREATE SCHEMA purser AUTHORIZATION ${role}`);
  expect((await purser.call("get_operations")).operations).toEqual([]);
  expect(await purser.refusal("get_operations", { operationId: "a\0?'" })).toMatch(/^NOT_FOUND/);
});

test.each([
  [{ password: "wrong" }, /user and password/],
  [{ pathname: "/absent" }, /no database of that name/],
])("%j is named without a part of the URL", async (change, cause) => {
  const url = Object.assign(new URL(await newUrl()), change);
  const text = await (await startPurser({ PURSER_DATABASE_URL: url.href })).refusal("get_operations");
  expect(text).toMatch(cause);
  for (const part of [url.username, url.password, url.hostname, url.pathname.slice(1)])
    expect(text).not.toContain(part);
});
