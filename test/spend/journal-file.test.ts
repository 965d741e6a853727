import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Keypair } from "@solana/web3.js";
import { expect, test } from "vitest";
import { Sqlite } from "../../src/core/sqlite.ts";
import { migrations } from "../../src/spend/journal/database.ts";
import { Journal } from "../../src/spend/journal/journal.ts";
import { openSqliteDatabase } from "../../src/spend/journal/sqlite-database.ts";
import { skipAhead } from "../support/clock.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");

async function start(options, chain = node) {
  const relay = await startRelay(chain, { cluster: "devnet" });
  const purser = await chain.start({ RPC_URL: relay.url, PURSER_HOME: undefined }, options);
  return { ...purser, relay, path: join(purser.home, "journal.db") };
}

test.each([1, 2, 3])("a journal of format %d opens whole: entries, totals, keys and approvals", async (format) => {
  const [wallet, recipient, ...listed] = [1, 2, 3, 4].map((byte) => Keypair.fromSeed(new Uint8Array(32).fill(byte)));
  const written = JSON.parse(readFileSync(`test/spend/fixtures/journal-${format}.json`, "utf8"));
  const to = recipient.publicKey.toBase58();
  // Purser goes by the chain's clock, so the chain too must be from the time of the fixture.
  skipAhead(written.writtenAt - Date.now());
  const node = await openNode("sandbox");
  const purser = await start({ wallet }, node);
  copyFileSync(`test/spend/fixtures/journal-${format}.db`, purser.path);
  purser.setPolicy({ limits: { SOL: { perOperation: "2", perDay: "50" } } });
  node.fund(purser.address);
  // This chain is not the one that the journal knew, so it must not settle the pending payment.
  purser.relay.fault = ({ method }) =>
    method === "getEpochInfo" ? { error: { code: -32601, message: "off" } } : undefined;

  const outline = ({ message: _, ...facts }) => facts;
  expect((await purser.call("get_operations")).operations).toMatchObject(written.operations.map(outline));
  expect((await purser.call("get_wallet")).limits).toEqual(written.limits);
  const repeat = await purser.call("transfer", { to, amount: "1", memo: "Invoice 17", idempotencyKey: "invoice-17" });
  expect(repeat).toMatchObject({ duplicate: true, signature: written.operations.at(-1).signature });
  expect((await purser.call("transfer", { to, amount: "0.5", idempotencyKey: "new" })).message).toContain(
    `operation ${written.operations[0].operationId} has done`,
  );
  const launch = { name: "Harbour Coin", symbol: "HRB", initialSupply: "1000", idempotencyKey: "launch" };
  expect(await purser.call("create_token", launch)).toMatchObject({ duplicate: true, supply: "1000" });
  if (format >= 2) {
    const csv = `${listed[0].publicKey},0.1\n${listed[1].publicKey},0.2`;
    expect(await purser.call("batch_transfer", { csv, idempotencyKey: "december" })).toMatchObject({ duplicate: true });
  }
  if (format >= 3)
    expect((await purser.call("list_contacts")).contacts).toMatchObject([{ name: "Print shop", address: to }]);
  const before = await node.lamports(to);
  expect(await purser.call("transfer", { to, amount: "4" })).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(before + 4n * SOL);
});

test("a format 2 journal's payments are indexed, and its no still covers the recipient", async () => {
  const home = tempFolder();
  copyFileSync("test/spend/fixtures/journal-2.db", join(home, "journal.db"));
  // The later approval would lift the no.
  const old = new Sqlite(join(home, "journal.db"), migrations("").slice(0, 2), "FULL");
  old.exec("DELETE FROM operations WHERE state = 'approved'");
  old.close();
  skipAhead(JSON.parse(readFileSync("test/spend/fixtures/journal-2.json", "utf8")).writtenAt - Date.now());
  const journal = new Journal(async () => openSqliteDatabase(home));
  const [{ operation }] = await journal.entries(1);
  const payments = await journal.findPayments(operation, { token: "SOL" });
  const { declined } = await journal.history({ ...operation, payments: [], payees: payments.map(({ to }) => to) });
  await journal.close();
  expect(payments.map(({ tool, amount, status }) => `${tool} ${amount} ${status}`)).toEqual([
    "transfer 1 confirmed",
    "batch_transfer 0.1 confirmed",
    "batch_transfer 0.2 confirmed",
    "transfer 0.5 pending",
  ]);
  expect(declined).toEqual([operation.details.to]);
});

test("operations from format 1 are still found by their tool, before later ones", async () => {
  const home = tempFolder();
  copyFileSync("test/spend/fixtures/journal-1.db", join(home, "journal.db"));
  const journal = new Journal(async () => openSqliteDatabase(home));
  const all = (await journal.entries(100)).map(({ operation }) => operation).reverse();
  const transfers = all.filter(({ tool }) => tool === "transfer");
  await journal.recordRefusal({ ...transfers[0], id: "later" });
  const { operations: found } = await journal.survey(transfers[0], "transfer", 0);
  await journal.close();
  expect(transfers.length).toBeLessThan(all.length);
  expect(found.map(({ id }) => id)).toEqual([...transfers.map(({ id }) => id), "later"]);
});

test("a process of an older release that has the journal open can no longer write operations", async () => {
  const purser = await start();
  const older = new Sqlite(purser.path, migrations("INTEGER PRIMARY KEY").slice(0, 2), "FULL");
  const sql = `INSERT INTO operations (id, cluster, scope, tool, idempotency_key, fingerprint, state, recency, record)
    VALUES (?, '', '', '', NULL, NULL, 'refused', 0, '{}')`;
  older.run(sql, "before");
  older.exec("DELETE FROM operations");
  await purser.call("get_operations");
  expect(() => older.run(sql, "after")).toThrow(/idempotency_key/);
  older.close();
});

test.skipIf(process.platform === "win32")("the journal is private to the user", async () => {
  const purser = await start();
  await purser.call("transfer", { to: newAddress(), amount: "1" });
  const files = readdirSync(purser.home).filter((file) => file.startsWith("journal.db"));
  expect(new Set(files.map((file) => statSync(join(purser.home, file)).mode & 0o777))).toEqual(new Set([0o600]));
});

test.each([
  ["cannot be opened", (path) => mkdirSync(path), /^JOURNAL_UNAVAILABLE/],
  [
    "is damaged",
    (path) => writeFileSync(path, "not a database, and long enough to have a header".repeat(9)),
    /^JOURNAL_UNAVAILABLE/,
  ],
  [
    "is from a later release",
    (path) => new Sqlite(path, Array(99).fill("SELECT 1"), "FULL").close(),
    /format version 99.*Update Purser/,
  ],
])("when the journal %s, reads work and nothing is sent", async (_, spoil, cause) => {
  const purser = await start();
  spoil(purser.path);
  expect(await purser.refusal("transfer", { to: newAddress(), amount: "1" })).toMatch(cause);
  expect(await purser.call("get_balance")).toMatchObject({ amount: "100" });
  expect(purser.relay.count("sendTransaction")).toBe(0);
});

test("a journal that comes back is used without a restart", async () => {
  const [purser, to] = [await start(), newAddress()];
  mkdirSync(purser.path);
  await purser.refusal("transfer", { to, amount: "1" });
  rmdirSync(purser.path);
  await purser.call("transfer", { to, amount: "1" });
  expect(await node.lamports(to)).toBe(SOL);
});

test("bytes that cannot be recorded are not sent", async () => {
  const purser = await start();
  await purser.call("get_operations");
  const other = new Sqlite(purser.path, migrations(""), "FULL");
  other.exec(
    "CREATE TRIGGER full BEFORE UPDATE ON transactions WHEN NEW.state = 'pending' BEGIN SELECT RAISE(ABORT, 'disk is full'); END",
  );
  other.close();
  expect(await purser.refusal("transfer", { to: newAddress(), amount: "1" })).toMatch(/disk is full.*Nothing was sent/);
  expect(purser.relay.count("sendTransaction")).toBe(0);
});
