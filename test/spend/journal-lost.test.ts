import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, statSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { base58 } from "@scure/base";
import { describe, expect, inject, test } from "vitest";
import { Sqlite } from "../../src/core/sqlite.ts";
import { backUp, restore } from "../../src/spend/journal/backup.ts";
import { migrations } from "../../src/spend/journal/database.ts";
import { pauseSigning } from "../../src/spend/journal/pause.ts";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { connectClient, runCommand, spawnHttp } from "../support/clients.ts";
import { journalSettings, runSql } from "../support/journal.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { tempFolder, testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const ON_POSTGRES = !!inject("postgres");
const LOST = /^JOURNAL_UNAVAILABLE.*purser journal restore FILE.*purser journal init/;
const node = await openNode("sandbox");

const newPayment = () => ({ to: newAddress(), amount: "1", idempotencyKey: newAddress() });
const fileOf = ({ home }) => join(home, "journal.db");
const placeOf = ({ home, env }) => ({ home, databaseUrl: env.PURSER_DATABASE_URL });
const restart = (purser, env) => node.start({ ...purser.env, ...env }, { wallet: purser.wallet });

async function start(options, settings) {
  const own = settings ?? (await journalSettings());
  const purser = await node.start({ ...own, RPC_URL: node.url, PURSER_HOME: undefined }, options);
  purser.setPolicy({ limits: { SOL: { perDay: "50" } } });
  return purser;
}

async function pay(purser) {
  const payment = newPayment();
  return { payment, ...(await purser.call("transfer", payment)) };
}

async function journalCommand({ env }, ...args) {
  const { code, stdout, stderr } = await runCommand(["journal", ...args], env);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

/** Resolves once the journal's own file holds everything. */
const atRest = (purser) =>
  expect
    .poll(() => statSync(`${fileOf(purser)}-wal`, { throwIfNoEntry: false })?.size ?? 0, { timeout: 20_000 })
    .toBe(0);

async function copyOf(purser) {
  await atRest(purser);
  const copy = join(tempFolder(), "copy.db");
  copyFileSync(fileOf(purser), copy);
  return copy;
}

const sql = (purser, text) => runSql(purser.env.PURSER_DATABASE_URL, text);

/** Each is called before a payment, and gives what loses that payment. */
const LOSSES = ON_POSTGRES
  ? {
      dropped: (purser) => () => sql(purser, "DROP SCHEMA purser CASCADE"),
      "dropped, and made again by a new replica": (purser) => async () => {
        await sql(purser, "DROP SCHEMA purser CASCADE");
        await pay(await restart(purser, { PURSER_HOME: undefined }));
      },
      "rolled back": async (purser) => {
        const tables = (await sql(purser, "SELECT tablename FROM pg_tables WHERE schemaname = 'purser'")).map(
          ({ tablename }) => tablename,
        );
        await sql(purser, tables.map((name) => `CREATE TABLE public.${name} AS TABLE purser.${name};`).join(""));
        const back = (name) =>
          `DELETE FROM purser.${name}; INSERT INTO purser.${name} OVERRIDING SYSTEM VALUE TABLE public.${name};`;
        return () => sql(purser, tables.map(back).join(""));
      },
    }
  : {
      deleted: (purser) => () => rmSync(fileOf(purser)),
      emptied: (purser) => () => writeFileSync(fileOf(purser), ""),
      "replaced by another": async (purser) => {
        const other = await start();
        await pay(other);
        const copy = await copyOf(other);
        return () => renameSync(copy, fileOf(purser));
      },
      "overwritten by an older copy": async (purser) => {
        const copy = await copyOf(purser);
        return () => atRest(purser).then(() => writeFileSync(fileOf(purser), readFileSync(copy)));
      },
    };

test.each(Object.keys(LOSSES))("a journal that is %s stops signing, until the owner goes on", async (loss) => {
  const running = await start({ spawn: true });
  await pay(running);
  const lose = await LOSSES[loss](running);
  const { payment } = await pay(running);
  await lose();

  expect(await running.refusal("transfer", payment)).toMatch(LOST);
  const restarted = await restart(running);
  expect(await restarted.refusal("transfer", payment)).toMatch(LOST);
  expect(await restarted.call("get_balance")).toHaveProperty("amount");
  expect(await node.lamports(payment.to)).toBe(SOL);

  expect(await journalCommand(running, "init")).toMatch(/Signing goes on.*\n.*is forgotten/);
  for (const [payer, other] of [
    [running, restarted],
    [restarted, running],
  ]) {
    const { payment: next, status } = await pay(payer);
    expect([status, (await other.call("transfer", next)).duplicate]).toEqual(["confirmed", true]);
  }
});

test("doctor reports a lost journal, and no backup is made of it", async () => {
  const purser = await start();
  await pay(purser);
  await purser.close();
  await Object.values(LOSSES)[0](purser)();
  const { code, stdout } = await runCommand(["doctor"], purser.env);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/fail +journal +The journal is missing.*\n.*journal init/)]);
  const file = join(tempFolder(), "backup.db");
  expect((await runCommand(["journal", "backup", file], purser.env)).stderr).toMatch(LOST);
  expect(existsSync(file)).toBe(false);
});

test("a restore names what it forgets, and keeps the former journal, which can be restored in turn", async () => {
  const [purser, file] = [await start(), join(tempFolder(), "backup.db")];
  const first = await pay(purser);
  expect(await journalCommand(purser, "backup", file)).toContain("holds 1 operation,");
  const second = await pay(purser);
  expect((await runCommand(["journal", "backup", file], purser.env)).stderr).toMatch(/^INVALID_INPUT.*exists/);

  const told = await journalCommand(purser, "restore", file);
  expect(told).toContain(second.signature);
  expect(told).not.toContain(first.signature);
  expect(await purser.call("transfer", first.payment)).toMatchObject({ duplicate: true });
  expect((await purser.call("get_wallet")).limits[0].spentToday).toBe("1.000005");

  await journalCommand(purser, "restore", told.match(/kept as (.*)\.\n/)[1]);
  expect(await purser.call("transfer", second.payment)).toMatchObject({ duplicate: true });
  expect(await journalCommand(purser, "init")).toMatch(/in order, and holds 2 operations/);
});

test("a pause outlasts a restore", async () => {
  const [purser, file] = [await start(), join(tempFolder(), "backup.db")];
  await backUp(placeOf(purser), file);
  await withJournal(purser, (journal) => journal.write((query) => pauseSigning(query, "test")));
  await restore(placeOf(purser), file);
  expect(await purser.refusal("transfer", newPayment())).toContain("paused all signing");
});

test("an approval in a backup is not used a second time", async () => {
  const [purser, file, payment] = [await start(), join(tempFolder(), "backup.db"), { ...newPayment(), amount: "30" }];
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  await decideAsOwner(purser, (await purser.call("transfer", payment)).operationId);
  await journalCommand(purser, "backup", file);
  await purser.call("transfer", payment);
  await journalCommand(purser, "restore", file);
  expect(await purser.call("transfer", payment)).toMatchObject({ status: "needs_approval" });
  expect(await node.lamports(payment.to)).toBe(30n * SOL);
});

test.each(["waiting", "being signed"])("a request that was %s at the backup is not paid again", async (state) => {
  const [wallet, file, payment] = [
    node.newWallet(),
    join(tempFolder(), "backup.db"),
    { ...newPayment(), amount: "30" },
  ];
  const key = signerFromSeed(wallet.secretKey.subarray(0, 32));
  const backUpOnce = () => existsSync(file) || backUp(placeOf(purser), file);
  const sign = async (message) => (await backUpOnce()) && key.sign(message);
  const purser = await start({ wallet, extensions: { signer: { address: key.address, sign } } });
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const { operationId } = await purser.call("transfer", payment);
  if (state === "waiting") await backUpOnce();
  await decideAsOwner(purser, operationId, true, { carried: true });
  const status = async () => (await purser.call("get_operations", { operationId })).operations[0].status;
  await expect.poll(status, { timeout: 60_000 }).toBe("confirmed");
  await restore(placeOf(purser), file);
  await expect.poll(status, { timeout: 60_000, interval: 200 }).not.toMatch(/pending|approved/);
  expect(await node.lamports(payment.to)).toBe(30n * SOL);
  expect(await status()).toBe(state === "waiting" ? "lapsed" : "not_sent");
  const [{ message }] = (await purser.call("get_operations", { operationId })).operations;
  expect(message).toContain("may have been paid");
});

test("a payment that is under way during a restore is not reported as unsent", async () => {
  const [relay, file, payment] = [await startRelay(node), join(tempFolder(), "backup.db"), newPayment()];
  const purser = await node.start({ ...(await journalSettings()), RPC_URL: relay.url, PURSER_HOME: undefined });
  await pay(purser);
  await backUp(placeOf(purser), file);
  let restoring;
  relay.fault = async ({ method }) => {
    if (method === "sendTransaction") restoring ??= restore(placeOf(purser), file);
    await restoring;
  };
  const result = await purser.call("transfer", payment);
  expect(result).toMatchObject({ status: "pending", signature: expect.any(String) });
  expect(result.message).not.toContain("repeat this same call");
  await expect.poll(() => node.lamports(payment.to), { timeout: 30_000 }).toBe(SOL);
});

test("a file that is no journal is not restored", async () => {
  const [purser, folder] = [await start(), tempFolder()];
  const { payment } = await pay(purser);
  writeFileSync(join(folder, "empty"), "");
  writeFileSync(join(folder, "text"), "not a database, and long enough to have a header".repeat(9));
  for (const file of [join(node.home, "sandbox.db"), ...["empty", "text", "absent"].map((name) => join(folder, name))])
    expect((await runCommand(["journal", "restore", file], purser.env)).stderr).toMatch(/^INVALID_INPUT.*no journal/);
  expect(await purser.call("transfer", payment)).toMatchObject({ duplicate: true });
});

test("a backup of a released format is restored whole", async () => {
  const [purser, file] = [await start(), join(tempFolder(), "old.db")];
  copyFileSync("test/spend/fixtures/journal-2.db", file);
  await journalCommand(purser, "restore", file);
  const logged = JSON.parse((await runCommand(["log", "--json"], purser.env)).stdout);
  const { operations } = JSON.parse(readFileSync("test/spend/fixtures/journal-2.json", "utf8"));
  expect(logged.map(({ operationId }) => operationId)).toEqual(operations.map(({ operationId }) => operationId));
});

async function lock(env) {
  if (ON_POSTGRES) {
    const client = new (await import("pg")).default.Client(env.PURSER_DATABASE_URL);
    await client.connect();
    await client.query("BEGIN; LOCK TABLE purser.operations IN EXCLUSIVE MODE");
    return () => client.end();
  }
  const other = new Sqlite(join(env.PURSER_HOME, "journal.db"), migrations(""), "FULL");
  other.exec("BEGIN IMMEDIATE");
  return () => other.rollBack();
}

test("while another program locks the journal, the server answers, and the call is not carried out later", async () => {
  const key = base58.encode(node.newWallet().secretKey);
  const env = testEnv({
    ...(await journalSettings()),
    RPC_URL: node.url,
    SOLANA_PRIVATE_KEY: key,
    PURSER_WAIT_SECONDS: "4",
  });
  const { url } = await spawnHttp(env);
  const { raw, call } = await connectClient({ era: "2026", via: "http" }, env, { url });
  await call("transfer", newPayment());
  const [unlock, payment] = [await lock(env), newPayment()];

  // The client gives up before either database's own 10 s would.
  const paying = raw("transfer", payment, { timeout: 9000 });
  await sleep(1000);
  const others = Promise.all([fetch(new URL("/healthz", url)), call("get_operations")]).then(([{ status }]) => status);
  expect(await Promise.race([others, paying])).toBe(200);
  expect((await paying).content[0].text).toMatch(/^JOURNAL_UNAVAILABLE.*locked by another program.*Nothing was sent/);

  await unlock();
  await call("transfer", newPayment());
  expect((await call("get_operations")).operations.map(({ status }) => status)).toEqual(["confirmed", "confirmed"]);
  expect(await node.lamports(payment.to)).toBe(0n);
});

describe.skipIf(ON_POSTGRES)("SQLite", () => {
  test.skipIf(process.platform === "win32").each(["SIGTERM", "SIGINT", "closing stdin"])(
    "after %s, journal.db alone holds everything",
    async (stop) => {
      const purser = await start({ spawn: true });
      const { payment } = await pay(purser);
      const closed = new Promise((resolve) => Object.assign(purser.client, { onclose: resolve }));
      await (stop.startsWith("SIG") ? process.kill(purser.pid, stop) : purser.close());
      await closed;
      const moved = await restart(purser, { PURSER_HOME: undefined });
      copyFileSync(fileOf(purser), fileOf(moved));
      expect(await moved.call("transfer", payment)).toMatchObject({ duplicate: true });
    },
  );

  test("a restore reads the former journal whole, while a process that has it open still checkpoints it", async () => {
    const [purser, file] = [await start(), join(tempFolder(), "backup.db")];
    await pay(purser);
    await backUp(placeOf(purser), file);
    const { signature } = await pay(purser);
    await purser.close();
    const other = new Sqlite(fileOf(purser), migrations(""), "NORMAL", 0);
    // Enough in the `-wal` file that reading it takes a while.
    other.exec("PRAGMA wal_autocheckpoint = 0; CREATE TABLE filler AS SELECT zeroblob(20000000)");
    const watcher = watch(purser.home, (_event, name) => {
      if (/^journal-kept.*-shm$/.test(name)) setTimeout(() => other.all("PRAGMA wal_checkpoint(TRUNCATE)"), 20);
    });
    const told = await journalCommand(purser, "restore", file).finally(() => watcher.close());
    expect(told).toContain(signature);
  });

  test("a server notices that its whole home folder has gone", async () => {
    const purser = await start();
    const { payment } = await pay(purser);
    rmSync(purser.home, { recursive: true });
    expect(await purser.refusal("transfer", payment)).toMatch(LOST);
  });
});

test.runIf(ON_POSTGRES)("a SQLite journal moves into PostgreSQL, under replicas that then need no step", async () => {
  const alone = await start({}, {});
  const { payment } = await pay(alone);
  await pay(alone);
  const shared = await journalSettings();
  const running = await restart(alone, { ...shared, PURSER_HOME: undefined });
  await running.call("get_operations");
  await journalCommand({ env: { ...alone.env, ...shared } }, "restore", fileOf(alone));

  for (const replica of [running, await restart(alone, { ...shared, PURSER_HOME: undefined })]) {
    expect(await replica.call("transfer", payment)).toMatchObject({ duplicate: true });
    const { operationId } = await pay(replica);
    expect((await replica.call("get_operations")).operations[0]).toMatchObject({ operationId });
  }
  expect(await node.lamports(payment.to)).toBe(SOL);
});
