import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { TransactionCache } from "../../src/chain/transaction-cache.ts";
import { Sqlite } from "../../src/core/sqlite.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const payer = node.newWallet();
const address = String(payer.publicKey);
const signatures = [];
for (const _ of [1, 2, 3]) {
  const transfer = { fromPubkey: payer.publicKey, toPubkey: newAddress(), lamports: SOL };
  signatures.push(await node.send([SystemProgram.transfer(transfer)], [payer]));
}

async function start(home, cluster = "mainnet") {
  const relay = await startRelay(node, { cluster });
  const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: home });
  const activity = async () => (await purser.call("get_activity", { address, limit: 3 })).transactions;
  return { ...purser, relay, activity, reads: () => relay.count("getTransaction") };
}

/** Opens the file as a release that knew this many formats would. */
const openFile = (home, formats = 1) => new Sqlite(join(home, "transactions.db"), Array(formats).fill(""), "NORMAL");

test("a transaction is read once, by whichever call or process, and for one cluster only", async () => {
  const home = newHome();
  const first = await start(home);
  const [rows, together] = await Promise.all([first.activity(), first.activity()]);
  expect(rows.map(({ summary }) => summary)).toEqual(Array(3).fill(expect.stringMatching(/^Sent 1 SOL/)));
  expect([together, await first.activity(), first.reads()]).toEqual([rows, rows, 3]);

  const second = await start(home);
  expect(await second.call("explain_transaction", { signature: signatures[0] })).toMatchObject({ fee: "0.000005" });
  expect([await second.activity(), second.reads()]).toEqual([rows, 0]);

  const devnet = await start(home, "devnet");
  await devnet.activity();
  expect(devnet.reads()).toBe(3);
});

test("what is not final stays off the disk, and is stored without a second read once it is", async () => {
  const home = newHome();
  const first = await start(home);
  first.relay.fault = async ({ method, forward }) => {
    if (method === "getSlot") return { result: 0 };
    const reply = await forward();
    return reply.text ? { text: reply.text.replaceAll('"finalized"', '"confirmed"') } : reply;
  };
  await first.call("explain_transaction", { signature: signatures[0] });
  await first.activity();
  await first.activity();
  const stored = () => openFile(home).all("SELECT signature FROM transactions").length;
  expect([first.reads(), stored()]).toEqual([3, 0]);
  first.relay.fault = undefined;
  await first.activity();
  expect([first.reads(), stored()]).toEqual([3, 3]);
});

test("one that is explained is kept too, but a miss is not", async () => {
  const { relay, call, refusal, reads } = await start(newHome());
  const [signature] = signatures;
  relay.fault = ({ method }) => (method === "getTransaction" ? { result: null } : undefined);
  expect(await refusal("explain_transaction", { signature })).toMatch(/^NOT_FOUND/);
  relay.fault = undefined;
  expect(await call("explain_transaction", { signature })).toEqual(await call("explain_transaction", { signature }));
  expect(reads()).toBe(2);
});

test.each([
  ["is no database", (home) => writeFileSync(join(home, "transactions.db"), "junk".repeat(5000))],
  ["is a folder", (home) => mkdirSync(join(home, "transactions.db"))],
  ["is of a later format", (home) => openFile(home, 2).close()],
  [
    "has damaged entries",
    async (home) => {
      await (await start(home)).activity();
      openFile(home).run("UPDATE transactions SET reply = CASE seq WHEN 1 THEN '{}' ELSE substr(reply, 1, 99) END");
    },
  ],
])("history is whole when the cache %s", async (_, spoil) => {
  const home = newHome();
  await spoil(home);
  const { activity, reads } = await start(home);
  expect((await activity()).map(({ fee }) => fee)).toEqual(Array(3).fill("0.000005"));
  expect(reads()).toBe(3);
});

test("a damaged file is replaced, and a locked one is done without", () => {
  const home = newHome();
  writeFileSync(join(home, "transactions.db"), "junk".repeat(5000));
  expect(new TransactionCache(home).get("cluster", "a")).toBeUndefined();
  const cache = new TransactionCache(home);
  cache.put("cluster", "a", "kept");
  openFile(home).transaction(() => cache.put("cluster", "b", "dropped"));
  expect([cache.get("cluster", "a"), cache.get("cluster", "b")]).toEqual(["kept", undefined]);
});

test("the oldest entries make room within the cap", () => {
  const [home, cap, reply] = [newHome(), 1_000_000, "x".repeat(8000)];
  const cache = new TransactionCache(home, cap);
  for (let entry = 0; entry < 500; entry++) cache.put("cluster", String(entry), reply);
  expect(["0", "420", "499"].map((entry) => cache.get("cluster", entry))).toEqual([undefined, reply, reply]);
  cache.close();
  expect(statSync(join(home, "transactions.db")).size).toBeLessThan(cap * 1.05);
});
