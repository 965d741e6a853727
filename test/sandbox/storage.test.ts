import { fork } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { BUNDLING } from "../../scripts/bundling.js";
import { USDC } from "../../src/core/known-tokens.ts";
import { Sqlite } from "../../src/core/sqlite.ts";
import { Sandbox } from "../../src/sandbox/sandbox.ts";
import { holdTime, newAddress, newHome, openSandbox, SOL, toBase64 } from "./support.ts";

test("the file is made on first use, for its owner only", () => {
  const home = newHome();
  const path = join(home, "sandbox.db");
  new Sandbox(home).close();
  expect(existsSync(path)).toBe(false);
  openSandbox(home);
  for (const file of [path, `${path}-wal`]) expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a restart keeps the key, the balances and the history, and funds nobody again", () => {
  const first = openSandbox();
  const transaction = first.build([first.pay(newAddress(), SOL)]);
  const signature = first.submit(transaction).result;
  const [landed, genesis] = [first.landed(signature), first.call("getGenesisHash")];
  first.sandbox.close();

  const second = openSandbox(first.home);
  expect(second.wallet.secretKey).toEqual(first.wallet.secretKey);
  expect(second.balance(second.wallet.publicKey)).toBe(99n * SOL - 5000n);
  expect([second.landed(signature), second.call("getGenesisHash")]).toEqual([landed, genesis]);
  expect(second.submit(transaction).error.data.err).toBe("AlreadyProcessed");
});

test("a reset by another user of the file empties the chain and keeps the key", () => {
  const chain = openSandbox();
  const [me, to] = [chain.wallet.publicKey, newAddress()];
  const transaction = chain.build([chain.pay(to, SOL)]);
  const signature = chain.submit(transaction).result;
  const [genesis, { epoch }] = [chain.call("getGenesisHash"), chain.call("getEpochInfo")];
  chain.sandbox.advanceEpochs(2);
  openSandbox(chain.home).sandbox.reset();

  expect(chain.call("getGenesisHash")).not.toBe(genesis);
  expect(chain.call("getEpochInfo")).toMatchObject({ epoch, transactionCount: 0n });
  expect([chain.balance(me), chain.balance(to), chain.landed(signature)]).toEqual([0n, 0n, null]);
  expect(chain.sandbox.secretKey()).toEqual(chain.wallet.secretKey);
  chain.sandbox.fundOnce(`${me}`);
  expect(chain.balance(me)).toBe(100n * SOL);
  expect(chain.submit(transaction).error.data.err).toBe("BlockhashNotFound");
});

test("three processes start one sandbox, lose no update and apply each transaction once", async () => {
  const home = newHome();
  const script = join(home, "process.mjs");
  await build({ ...BUNDLING, entryPoints: ["test/sandbox/sharing-process.ts"], outfile: script });
  symlinkSync(resolve("node_modules"), join(home, "node_modules"));
  const [airdropped, paid] = [newAddress(), newAddress()];
  const children = [1, 2, 3].map(() => fork(script, [home, `${airdropped}`], { execArgv: ["--no-warnings"] }));
  for (const child of children) onTestFinished(() => void child.kill());
  const answers = () => Promise.all(children.map(async (child) => (await once(child, "message"))[0]));

  const seen = await answers();
  const chain = openSandbox(home);
  expect(seen).toEqual(Array(3).fill({ wallet: `${chain.wallet.publicKey}`, genesis: chain.call("getGenesisHash") }));
  expect(chain.balance(airdropped)).toBe(120n * SOL);

  const transactions = Array.from({ length: 20 }, (_, index) => chain.build([chain.pay(paid, SOL + BigInt(index))]));
  for (const child of children) child.send(transactions.map(toBase64));
  const outcomes = (await answers()).flat().sort();
  expect(outcomes).toEqual([...Array(40).fill("AlreadyProcessed"), ...Array(20).fill("landed")]);
  expect(chain.balance(paid)).toBe(20n * SOL + 190n);
  expect(chain.balance(chain.wallet.publicKey)).toBe(80n * SOL - 190n - 20n * 5000n);
});

test("a sandbox in format 1 opens whole, and goes on working", () => {
  const home = newHome();
  copyFileSync("test/sandbox/fixtures/format-1.db", join(home, "sandbox.db"));
  const recorded = JSON.parse(readFileSync("test/sandbox/fixtures/format-1.json", "utf8"));
  holdTime();
  vi.setSystemTime(recorded.timeMs);
  const chain = openSandbox(home);

  expect(`${chain.wallet.publicKey}`).toBe(recorded.wallet);
  for (const { request, reply } of recorded.exchanges) {
    expect(JSON.parse(chain.sandbox.handle(JSON.stringify(request)))).toMatchObject(reply);
  }
  const to = newAddress();
  chain.send([chain.pay(to, SOL)]);
  expect(chain.balance(to)).toBe(SOL);
});

test("a sandbox in format 2 opens whole", () => {
  const home = newHome();
  copyFileSync("test/sandbox/fixtures/format-2.db", join(home, "sandbox.db"));
  const chain = openSandbox(home);
  const me = chain.wallet.publicKey;
  const held = chain.call("getTokenAccountsByOwner", me, { mint: USDC }, { encoding: "jsonParsed" }).value;
  expect(held[0].account.data.parsed.info.tokenAmount.uiAmountString).toBe("5");
  expect([chain.balance(me), chain.call("getSignaturesForAddress", me).length]).toEqual([100n * SOL, 1]);
  expect(chain.call("getSlot")).toBeGreaterThan(460_000_000n);
});

test("a file from a later release, or a damaged one, is refused and left as it is", () => {
  const later = newHome();
  new Sqlite(join(later, "sandbox.db"), Array(99).fill("SELECT 1"), "NORMAL").close();
  expect(() => new Sandbox(later).handle('{"method":"getSlot"}')).toThrow("format version 99");

  const damaged = newHome();
  const junk = "not a database ".repeat(100);
  writeFileSync(join(damaged, "sandbox.db"), junk);
  expect(() => new Sandbox(damaged).secretKey()).toThrow(/sandbox\.db cannot be opened/);
  expect(readFileSync(join(damaged, "sandbox.db"), "utf8")).toBe(junk);
});
