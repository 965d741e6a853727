import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp, restore } from "../../src/spend/journal/backup.ts";
import { getRecord, putRecord, SWITCHES } from "../../src/spend/journal/owner-records.ts";
import { readPolicy, savePolicy } from "../../src/spend/policy/store.ts";
import { runCommand } from "../support/clients.ts";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";

const node = await openNode("sandbox");
const upTo = (perOperation, rest) => ({ limits: { SOL: { perOperation } }, overLimit: "refuse", ...rest });

/** Servers that share a key and a database, and no folder. Each has been called once. */
async function startReplicas(...policies) {
  const settings = { ...(await journalSettings()), RPC_URL: node.url, PURSER_HOME: undefined };
  const [wallet, replicas] = [node.newWallet(), []];
  for (const policy of policies) {
    const replica = await node.start(settings, { wallet });
    if (policy) replica.setPolicy(policy);
    const look = () => replica.call("get_wallet");
    const limit = async () => (await look()).limits[0]?.perOperation;
    const pay = (amount, to = newAddress()) => replica.call("transfer", { to, amount });
    await look();
    replicas.push({ ...replica, look, limit, pay, file: join(replica.home, "policy.json") });
  }
  return replicas;
}

/** As the console does, from a machine with no policy.json. */
function asOwner({ env: { PURSER_DATABASE_URL } }, work) {
  const env = testEnv({ PURSER_DATABASE_URL });
  const settings = { home: env.PURSER_HOME, databaseUrl: PURSER_DATABASE_URL };
  return withJournal({ env }, (journal) => work({ journal, settings }));
}

const save = (replica, policy, basis) =>
  asOwner(replica, async (store) =>
    savePolicy(store, JSON.stringify(policy), basis ?? (await readPolicy(store)).basis),
  );

/** As if no replica had been heard from for six minutes of the database's time. */
const fallSilent = (replica) =>
  withJournal(replica, (journal) =>
    journal.write(async (query) => {
      const value = await getRecord(query, SWITCHES, "policy");
      for (const file of value.files) file.seenAt -= 6 * 60_000;
      await putRecord(query, { collection: SWITCHES, key: "policy", value });
    }),
  );

test("one replica's file binds a replica that has none, and an edit or a deletion follows", async () => {
  const [first, second] = await startReplicas(upTo("1"), undefined);
  await expect(second.pay("2")).rejects.toThrow(/over the limit of 1 an operation/);
  first.setPolicy(upTo("3"));
  expect(await first.look()).not.toHaveProperty("notices");
  expect(await second.pay("2")).toMatchObject({ status: "confirmed" });
  rmSync(first.file);
  expect([await first.limit(), await second.limit()]).toEqual([undefined, undefined]);
});

test("a restore of the journal leaves the policy as it is", async () => {
  const [replica] = await startReplicas(undefined);
  const [place, file] = [
    { home: replica.home, databaseUrl: replica.env.PURSER_DATABASE_URL },
    join(replica.home, "backup.db"),
  ];
  await save(replica, upTo("50"));
  await backUp(place, file);
  await save(replica, upTo("1"));
  await restore(place, file);
  await expect(replica.pay("2")).rejects.toThrow(/over the limit of 1 an operation/);
});

test("where files differ, all obey the strictest of each rule and say so, until they are equal", async () => {
  const friend = newAddress();
  const [loose, strict] = await startReplicas(upTo("5", { recipients: [friend] }), upTo("1"));
  await expect(loose.pay("2", friend)).rejects.toThrow(/over the limit of 1 an operation/);
  await expect(strict.pay("0.5")).rejects.toThrow(/not among the policy's recipients/);
  expect((await loose.pay("0.5", friend)).warnings).toEqual([expect.stringMatching(/files differ, so every/)]);
  expect((await strict.look()).notices).toEqual([expect.stringMatching(/files differ, so every/)]);
  const { stdout } = await runCommand(["doctor"], loose.env);
  for (const { file } of [loose, strict]) expect(stdout).toContain(file);

  writeFileSync(strict.file, JSON.stringify({ recipients: [friend], ...upTo(5) }, null, 2));
  expect(await strict.look()).not.toHaveProperty("notices");
  expect(await loose.pay("2", friend)).toMatchObject({ status: "confirmed", warnings: [] });
  expect(await node.lamports(friend)).toBe((5n * SOL) / 2n);
});

test("a token that one file does not cover is not covered by another's limit", async () => {
  const [first] = await startReplicas(upTo("1"), { limits: {} });
  await expect(first.pay("0.5")).rejects.toThrow(/no limit for SOL/);
});

test("a stopped replica's file stops counting, unless it is the last", async () => {
  const [old, fresh, bare] = await startReplicas(upTo("1"), upTo("5"), undefined);
  await old.close();
  // A replica's own clock has no say.
  skipAhead(60 * 60_000);
  expect(await fresh.limit()).toBe("1");
  await fallSilent(fresh);
  expect(await fresh.limit()).toBe("5");
  await fresh.close();
  await fallSilent(bare);
  expect(await bare.limit()).toBe("5");
});

test("a save replaces the files, a later edit binds on top, and a stale save is refused", async () => {
  const [first, second] = await startReplicas(upTo("1"), upTo("2"));
  const { basis } = await asOwner(first, readPolicy);
  expect([await save(first, upTo("4"), basis), await save(first, upTo("4"), basis)]).toEqual(["saved", "saved"]);
  expect(await save(first, upTo("9"), basis)).toBe("stale");
  expect(await first.pay("3")).toMatchObject({ status: "confirmed" });
  expect((await second.look()).notices).toEqual([expect.stringMatching(/has replaced policy\.json, which is ignored/)]);

  rmSync(first.file);
  second.setPolicy(upTo("0.5"));
  expect([await second.limit(), await first.limit()]).toEqual(["0.5", "0.5"]);
  expect((await first.look()).notices).toEqual([expect.stringMatching(/differs from the policy saved/)]);
  second.setPolicy(upTo("50"));
  expect(await second.limit()).toBe("4");
  await expect(save(first, { limit: {} })).rejects.toThrow(/Unrecognized key/);
});

test("a broken file stops its own replica, and the others keep the policy", async () => {
  const [broken, sound] = await startReplicas(upTo("1"), undefined);
  writeFileSync(broken.file, "{");
  await expect(broken.pay("0.1")).rejects.toThrow(/^POLICY_REFUSED: policy\.json, line 1/);
  expect(await sound.pay("0.1")).toMatchObject({ status: "confirmed" });
  await expect(sound.pay("2")).rejects.toThrow(/over the limit of 1/);
});
