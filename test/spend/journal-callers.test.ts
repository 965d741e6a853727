import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { expect, test } from "vitest";
import { connectClient, runCommand, spawnHttp } from "../support/clients.ts";
import { startIssuer } from "../support/issuer.ts";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPrices } from "../support/prices.ts";
import { testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const [node, issuer, prices] = await Promise.all([openNode("sandbox"), startIssuer(), startPrices()]);
const env = testEnv({
  ...(await journalSettings()),
  ...issuer.settings,
  ...prices.settings,
  RPC_URL: (await startRelay(node, { cluster: "devnet" })).url,
  SOLANA_PRIVATE_KEY: base58.encode(node.newWallet().secretKey),
});
// Two replicas. On PostgreSQL the second has a home folder of its own, with no policy.json.
const servers = [
  await spawnHttp(env),
  await spawnHttp(env.PURSER_DATABASE_URL ? { ...env, PURSER_HOME: testEnv().PURSER_HOME } : env),
];

async function connect(sub, replica = 0) {
  const options = { url: servers[replica].url, token: await issuer.token({ sub }) };
  const { call } = await connectClient({ era: "2026", via: "http" }, env, options);
  return { call, pay: (amount, to = newAddress()) => call("transfer", { to, amount }) };
}

const anyone = await connect("anyone");

async function setPolicy(limitsBySub, rest = {}) {
  const callers = Object.fromEntries(Object.entries(limitsBySub).map(([sub, limits]) => [`oauth:${sub}`, { limits }]));
  const policy = { limits: { SOL: { perOperation: "5" } }, callers, overLimit: "refuse", ...rest };
  writeFileSync(join(env.PURSER_HOME, "policy.json"), JSON.stringify(policy));
  await anyone.call("get_wallet");
}

test("a caller's dollars are its own, shared by replicas, and others need no price", async () => {
  await setPolicy({ bot: { USD: { perDay: "50" } } });
  expect(await anyone.pay("2")).toMatchObject({ status: "confirmed" });
  expect(await anyone.call("get_wallet")).not.toHaveProperty("callerLimits");
  expect(prices.requests).toEqual([]);

  const [bots, to] = [
    [await connect("bot", 0), await connect("bot", 1)],
    [newAddress(), newAddress()],
  ];
  const results = await Promise.allSettled(bots.map((bot, index) => bot.pay("0.3", to[index])));
  expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
    expect.stringMatching(/to \$60\.01, over the limit of \$50 a day for caller oauth:bot/),
  ]);
  expect((await node.lamports(to[0])) + (await node.lamports(to[1]))).toBe(300_000_000n);
  expect(await bots[1].call("get_wallet")).toMatchObject({
    caller: "oauth:bot",
    callerLimits: [{ token: "USD", perDay: "50", spentToday: "30.0005", leftToday: "19.9995" }],
  });
});

test("a caller's limit never allows more than the wallet's, and counts what it spent before it was listed", async () => {
  const late = await connect("late", 1);
  await setPolicy({});
  await late.pay("4");
  await setPolicy({ late: { SOL: { perOperation: "50", perDay: "5" } } });
  await expect(late.pay("6")).rejects.toThrow(/over the limit of 5 an operation\./);
  await expect(late.pay("1")).rejects.toThrow(/to 5\.00001 SOL, over the limit of 5 a day for caller oauth:late/);
});

test("an approved request counts to the caller who asked, whether a server carries it out or another repeats it", async () => {
  await setPolicy({ asker: { SOL: { perOperation: "0.1" } }, other: { SOL: { perDay: "9" } } }, { overLimit: "ask" });
  const [asker, other, first, second] = [await connect("asker"), await connect("other", 1), newAddress(), newAddress()];
  await decideAsOwner({ env }, (await asker.pay("1", first)).operationId, true, { carried: true });
  await expect.poll(() => node.lamports(first), { timeout: 60_000 }).toBe(1_000_000_000n);

  const { operationId } = await asker.pay("2", second);
  expect(await other.pay("2", second)).toMatchObject({ status: "needs_approval", operationId });
  await decideAsOwner({ env }, operationId);
  expect(await other.pay("2", second)).toMatchObject({ status: "confirmed", operationId });
  expect((await asker.call("get_wallet")).callerLimits).toMatchObject([{ spentToday: "3.00001" }]);
  expect((await other.call("get_wallet")).callerLimits).toMatchObject([{ spentToday: "0" }]);
});

test("an id in the wrong case still binds", async () => {
  await setPolicy({ Payroll: { SOL: { perOperation: "1" } } });
  await expect((await connect("payroll")).pay("2")).rejects.toThrow(/limit of 1 an operation for caller oauth:payroll/);
});

test("doctor points out a listed caller that never spends, beside one that does and is not listed", async () => {
  await setPolicy({ tpyo: { SOL: { perDay: "1" } } });
  const typo = await connect("typo");
  await typo.pay("0.1");
  expect((await typo.call("get_wallet")).notices).toEqual([expect.stringMatching(/but not for this one/)]);
  expect((await runCommand(["doctor"], env)).stdout).toMatch(/never spent.*: oauth:tpyo\. These have.*oauth:typo/);
});
