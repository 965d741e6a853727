import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { expect, test, vi } from "vitest";
import { connectClient, spawnHttp } from "../support/clients.ts";
import { journalSettings } from "../support/journal.ts";
import { serveLoopback } from "../support/loopback.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";

const PATIENTLY = { timeout: 60_000, interval: 200 };
const DAILY = { limits: { SOL: { perDay: "2" } }, overLimit: "refuse" };
const ASKING = { limits: { SOL: { perOperation: "1" } } };
const preload = (path) => ["--import", new URL(path, import.meta.url).href];
const node = await openNode(NODES.at(-1));

/** Two `purser http` processes that share a key and a database, and no folder. */
async function startReplicas(policy, firstNodeArgs) {
  const wallet = node.newWallet();
  const shared = {
    ...(await journalSettings()),
    RPC_URL: node.url,
    SOLANA_PRIVATE_KEY: base58.encode(wallet.secretKey),
  };
  async function start(nodeArgs) {
    const server = await spawnHttp(testEnv(shared), [], nodeArgs);
    writeFileSync(join(server.env.PURSER_HOME, "policy.json"), JSON.stringify(policy));
    const { call } = await connectClient({ era: "2026", via: "http" }, server.env, { url: server.url });
    return { ...server, call };
  }
  const [first, second] = await Promise.all([start(firstNodeArgs), start()]);
  return { first, second, spent: async () => 100n * SOL - (await node.lamports(wallet.publicKey)) };
}

async function killedAt(step) {
  const replicas = await startReplicas(DAILY, preload("../faults/fault-at-step.js"));
  const payment = { to: newAddress(), amount: "1.5", idempotencyKey: "invoice-17" };
  // The survivor is idle by now, and nothing tells it what happens next.
  await replicas.second.call("get_operations");
  writeFileSync(join(replicas.first.env.PURSER_HOME, "fault.json"), JSON.stringify({ moment: step }));
  replicas.first.call("transfer", payment).catch(() => {});
  expect(await replicas.first.exited).toEqual([null, "SIGKILL"]);
  return { ...replicas, payment };
}

test.each([
  "after spend.reserve",
  "after spend.sign",
  "after spend.journal",
  "after spend.send",
  "after spend.confirm",
])("one replica killed %s: the repeat on the other pays once, under one daily limit", async (step) => {
  const { second, payment, spent } = await killedAt(step);
  expect(await second.call("transfer", payment)).toMatchObject({ status: "confirmed" });
  await expect(second.call("transfer", { to: newAddress(), amount: "1" })).rejects.toThrow(/^POLICY_REFUSED/);
  expect((await second.call("get_wallet")).limits[0].spentToday).toBe("1.500005");
  expect([await node.lamports(payment.to), await spent()]).toEqual([1_500_000_000n, 1_500_005_000n]);
});

test("with no repeat, the survivor sends what the dead replica had recorded", async () => {
  const { payment } = await killedAt("after spend.journal");
  await expect.poll(() => node.lamports(payment.to), PATIENTLY).toBe(1_500_000_000n);
});

test("with no repeat, the survivor frees what the dead replica had only reserved", async () => {
  const { second, spent } = await killedAt("after spend.reserve");
  await expect.poll(async () => (await second.call("get_wallet")).limits[0].leftToday, PATIENTLY).toBe("2");
  expect(await spent()).toBe(0n);
});

test.each([
  ["agree", []],
  ["are 20 s apart", preload("./clock-ahead.js")],
])("replicas whose clocks %s race every payment, pay each once and hold one limit", async (_name, nodeArgs) => {
  const { first, second, spent } = await startReplicas(DAILY, nodeArgs);
  const payments = Array.from({ length: 8 }, () => ({ to: newAddress(), amount: "0.3" }));
  const race = (payment) => Promise.allSettled([first, second].map(({ call }) => call("transfer", payment)));
  await Promise.all(payments.map(race));
  // A reservation that the other replica took for dead was not sent, and its caller was told to repeat.
  for (const payment of payments) await first.call("transfer", payment).catch(() => {});
  const received = await Promise.all(payments.map(({ to }) => node.lamports(to)));
  expect(received.toSorted()).toEqual([0n, 0n, ...Array(6).fill(300_000_000n)]);
  expect(await spent()).toBe(6n * 300_005_000n);
});

test("a payout made on one replica is a repeat on the other, and doubted once its list is edited", async () => {
  const { first, second } = await startReplicas({ limits: { SOL: { perDay: "50" } } });
  const payees = Array.from({ length: 60 }, newAddress);
  const csv = payees.map((to) => `${to},0.1`).join("\n");
  expect(await first.call("batch_transfer", { csv })).toMatchObject({ status: "confirmed" });
  expect(await second.call("batch_transfer", { csv })).toMatchObject({ duplicate: true });
  expect(await second.call("batch_transfer", { csv: `${csv}\n${newAddress()},0.1` })).toMatchObject({
    status: "needs_approval",
  });
  expect(new Set(await Promise.all(payees.map((to) => node.lamports(to))))).toEqual(new Set([SOL / 10n]));
});

test("an approval asked for on one replica is used on the other, once", async () => {
  const { first, second } = await startReplicas(ASKING);
  const payment = { to: newAddress(), amount: "25" };
  const { status, operationId } = await first.call("transfer", payment);
  expect(status).toBe("needs_approval");
  await decideAsOwner(second, operationId);
  expect(await second.call("transfer", payment)).toMatchObject({ status: "confirmed", operationId });
  expect(await first.call("transfer", payment)).toMatchObject({ duplicate: true, operationId });
  expect(await node.lamports(payment.to)).toBe(25n * SOL);
});

test("behind a balancer that alternates, a 2026 client approves and pays, and a 2025 client loses its session", async () => {
  const { first, second } = await startReplicas(ASKING);
  let turn = 0;
  const url = await serveLoopback(async ({ method, headers }, response, body) => {
    const reply = await fetch([first, second][turn++ % 2].url, { method, headers, body: body || undefined });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const answer = vi.fn(() => ({ action: "accept", content: { approve: true } }));
  const [{ call }, to] = [await connectClient({ era: "2026", via: "http" }, first.env, { url, answer }), newAddress()];
  expect(await call("transfer", { to, amount: "25" })).toMatchObject({ status: "confirmed" });
  expect([answer.mock.calls.length, await node.lamports(to)]).toEqual([1, 25n * SOL]);
  await expect(connectClient({ era: "2025", via: "http" }, first.env, { url })).rejects.toThrow(/Session not found/);
});
