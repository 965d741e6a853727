import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Keypair } from "@solana/web3.js";
import { expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { openPurser } from "../../src/mcp/purser.ts";
import { describeRequest } from "../../src/owner/request.ts";
import { requestText } from "../../src/owner/request-text.ts";
import { backUp, restore } from "../../src/spend/journal/backup.ts";
import { pauseSigning, resumeSigning } from "../../src/spend/journal/pause.ts";
import { findOrder } from "../../src/spend/orders/book.ts";
import { cancelOrder } from "../../src/spend/orders/progress.ts";
import { approved, DAY, eventsOf, lookedAfter, orderOf, startHook, until } from "../orders/support.ts";
import { runCommand } from "../support/clients.ts";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { createMint } from "../support/mints.ts";
import { HAS_SURFPOOL, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { atEnd, newHome, runExamples, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

// These wait for a server's own polling, so they run side by side, each with a wallet and a journal of its own.
// Those that move the clock come last, one at a time.

const node = await openNode("sandbox");
const relay = await startRelay(node);
const inADay = () => new Date(Date.now() + DAY).toISOString();

async function start(settings = {}, options = {}) {
  return node.start({ RPC_URL: relay.url, PURSER_HOME: newHome(), ...(await journalSettings()), ...settings }, options);
}

/** Leaves an operation as it is when its call has ended with no reply. */
async function loseReply(purser, id) {
  const isHeard = (journal) => journal.entry(id).then(({ operation }) => !operation.unheard);
  await withJournal(purser, async (journal) => {
    await until(() => isHeard(journal));
    const record = JSON.stringify({ ...(await journal.entry(id)).operation, unheard: true, heardAt: undefined });
    const sql = "UPDATE operations SET unheard = 1, heartbeat = NULL, record = ? WHERE id = ?";
    await journal.write((query) => query(sql, record, id));
  });
}

test.concurrent("a run is an ordinary operation, which neither answers nor blocks an equal transfer", async () => {
  const [hook, to] = [await startHook(), newAddress()];
  const purser = await start({ PURSER_NOTIFY_URL: hook.url });
  const terms = { to, amount: "1", memo: "Rent", every: "1mo", times: 12 };
  const placed = await purser.call("schedule_payment", terms);
  expect(placed).toMatchObject({ status: "active", total: "12", fee: "0", changes: [] });
  expect(placed.notice).toContain("only while Purser does");
  const { orderId } = placed;
  expect(await purser.call("schedule_payment", terms)).toMatchObject({ status: "active", orderId, duplicate: true });

  await until(async () => (await orderOf(purser, orderId)).made === 1);
  const [filled] = await eventsOf(purser, orderId);
  const { operations } = await purser.call("get_operations", { operationId: filled.operationId });
  expect(operations).toMatchObject([{ status: "confirmed", signature: filled.signature, payments: [{ to }] }]);
  await until(() => hook.posts.length === 1);
  expect(hook.posts).toMatchObject([{ event: "order.filled", orderId, run: 1, signature: filled.signature }]);
  expect(hook.posts[0].text).not.toContain("Rent");

  const again = await purser.call("transfer", {
    to,
    amount: "1",
    memo: "Rent",
    idempotencyKey: `order ${orderId} run 1`,
  });
  expect(again).toMatchObject({ status: "confirmed", warnings: [expect.stringContaining(filled.operationId)] });
  expect(again.duplicate).toBeUndefined();
  expect(await node.lamports(to)).toBe(2n * SOL);

  expect(await purser.call("cancel_order", { orderId })).toMatchObject({ status: "cancelled" });
  expect((await purser.call("schedule_payment", { ...terms, at: inADay() })).orderId).not.toBe(orderId);
});

test.concurrent("a transfer whose outcome nobody heard does not hold up an equal run", async () => {
  const [purser, to] = [await start(), newAddress()];
  const { orderId } = await purser.call("schedule_payment", { to, amount: "1", every: "1s", times: 100 });
  await until(async () => (await orderOf(purser, orderId)).made > 0);
  const { operationId } = await purser.call("transfer", { to, amount: "1" });
  await loseReply(purser, operationId);
  expect(await purser.call("transfer", { to, amount: "1", memo: "again" })).toMatchObject({ status: "needs_approval" });
  const { made } = await orderOf(purser, orderId);
  await until(async () => (await orderOf(purser, orderId)).made > made + 1);
  await purser.call("cancel_order", { orderId });
});

test.concurrent("a retry of an order whose reply was lost places no second one, even with a later time", async () => {
  const [purser, to] = [await start(), newAddress()];
  const terms = { to, amount: "1", at: inADay() };
  const { orderId } = await purser.call("schedule_payment", terms);
  await loseReply(purser, orderId);
  const retry = await purser.call("schedule_payment", { ...terms, at: new Date(Date.now() + 2 * DAY).toISOString() });
  expect(retry).toMatchObject({ status: "needs_approval", message: expect.stringContaining(orderId) });
  expect(await purser.call("schedule_payment", { ...terms, amount: "2" })).toMatchObject({ status: "active" });
});

test.concurrent("a retry does not bring back an order that the owner has cancelled", async () => {
  const [purser, to] = [await start(), newAddress()];
  const terms = { to, amount: "1", every: "1mo", times: 3 };
  const { orderId } = await purser.call("schedule_payment", terms);
  await until(async () => (await orderOf(purser, orderId)).made === 1);
  await loseReply(purser, orderId);
  await withJournal(purser, (journal) =>
    journal.write(async (query) => cancelOrder(query, await findOrder(query, orderId), "the owner")),
  );
  const { structuredContent } = await purser.raw("schedule_payment", terms);
  expect(structuredContent).toMatchObject({ orderId, duplicate: true, message: expect.stringContaining("cancelled") });
  expect(await purser.call("list_orders")).toMatchObject({ total: 1 });
  expect(await node.lamports(to)).toBe(SOL);
  const onPurpose = await purser.call("schedule_payment", { ...terms, idempotencyKey: "anew" });
  expect(onPurpose).toMatchObject({ status: "active" });
});

test.concurrent("a caller that cancels its own order can place it again, though it never got the reply", async () => {
  const purser = await start();
  const terms = { to: newAddress(), amount: "1", at: inADay() };
  const { orderId } = await purser.call("schedule_payment", terms);
  await loseReply(purser, orderId);
  await purser.call("cancel_order", { orderId });
  expect(await purser.call("schedule_payment", terms)).toMatchObject({ status: "active" });
});

test.concurrent("the operation that placed an order does not pass for a payment", async () => {
  const [purser, to] = [await start(), newAddress()];
  const { operationId } = await purser.call("schedule_payment", { to, amount: "1", at: inADay() });
  expect((await purser.call("get_operations", { operationId })).operations).toMatchObject([
    { status: "confirmed", message: expect.stringMatching(/placed an order.*paid nothing/) },
  ]);
  expect(await node.lamports(to)).toBe(0n);
});

test.concurrent("a cancelled order whose run may still land is not reported as unpaid", async () => {
  const [own, to] = [await startRelay(node), newAddress()];
  own.fault = ({ method }) => (method === "getSignatureStatuses" ? { status: 503 } : undefined);
  const purser = await start({ RPC_URL: own.url });
  const terms = { to, amount: "1", at: new Date().toISOString(), idempotencyKey: "rent" };
  const { orderId } = await purser.call("schedule_payment", terms);
  await until(async () => (await node.lamports(to)) === SOL);
  await purser.call("cancel_order", { orderId });
  const repeat = async () => (await purser.raw("schedule_payment", terms)).structuredContent;
  expect(await repeat()).toMatchObject({ status: "pending", message: expect.stringContaining("may still land") });
  own.fault = undefined;
  await until(async () => (await repeat()).status === "confirmed");
  expect(await node.lamports(to)).toBe(SOL);
});

test.concurrent("what cannot be bounded or cannot work is refused when it is placed", async () => {
  const [purser, to] = [await start(), newAddress()];
  for (const [terms, cause] of [
    [{}, /Nothing says when/],
    [{ every: "1d" }, /needs an end/],
    [{ at: inADay(), times: 2 }, /needs an interval/],
    [{ every: "daily", times: 2 }, /every: This is not an interval/],
    [{ every: "1mo", times: 10_000 }, /within 10 years/],
    [{ every: "999999999mo", times: 2 }, /within 10 years/],
    [{ at: "2020-01-01" }, /has passed/],
    [{ at: inADay(), amount: "all" }, /no bound/],
    [{ at: inADay(), amount: "1000" }, /^INSUFFICIENT_FUNDS/],
    [{ at: inADay(), to: "11111111111111111111111111111111" }, /^UNSAFE_RECIPIENT/],
  ])
    expect(await purser.refusal("schedule_payment", { to, amount: "1", ...terms })).toMatch(cause);
  purser.setPolicy({ limits: { SOL: { perDay: "5" } }, overLimit: "refuse" });
  const weekly = { to, amount: "1", every: "1w", times: 5 };
  expect(await purser.refusal("schedule_payment", weekly)).toMatch(/^POLICY_REFUSED.* 5\.00025 SOL/);
  const preview = await purser.call("schedule_payment", { ...weekly, times: 4, dryRun: true });
  expect(preview).toMatchObject({ status: "preview", fee: "0.0002" });
  expect(preview.orderId).toBeUndefined();
  expect(await purser.refusal("cancel_order", { orderId: preview.operationId })).toMatch(/^NOT_FOUND/);
  expect(await purser.call("list_orders")).toMatchObject({ orders: [], total: 0 });
  purser.setPolicy({ limits: { SOL: { perDay: "50" } } });
  await runExamples(purser, ["schedule_payment", "list_orders"]);
});

test.concurrent("an order that needed no approval gets no pass", async () => {
  const [purser, to] = [await start(), newAddress()];
  purser.setPolicy({ limits: { SOL: { perDay: "200" } } });
  const { orderId } = await purser.call("schedule_payment", { to, amount: "1", every: "1s", times: 100 });
  purser.setPolicy({ limits: { SOL: { perDay: "0.5" } } });
  const held = await until(async () => (await eventsOf(purser, orderId)).find(({ kind }) => kind === "held"));
  expect(held.detail).toMatch(/limit of 0.5 a day/);
  expect((await purser.call("get_operations", { status: "needs_approval" })).operations).toEqual([]);
  await purser.call("cancel_order", { orderId });
});

test.concurrent("a caller's own limits follow its order, and only it or the owner can cancel", async () => {
  const { env, close, setPolicy } = await start();
  await close();
  const server = await openPurser(loadConfiguration({ env }), {}, { isServer: true });
  atEnd(() => server.close());
  const callAs = async (id, name, input) => {
    const { structuredContent, content } = await server.call(name, input, { id });
    return structuredContent ?? content[0].text;
  };
  const limitBot = (perDay) =>
    setPolicy({ limits: { SOL: { perDay: "500" } }, callers: { "oauth:bot": { limits: { SOL: { perDay } } } } });
  const terms = { to: newAddress(), amount: "0.1", every: "1s", times: 200 };
  limitBot("1");
  expect(await callAs("oauth:bot", "schedule_payment", terms)).toMatchObject({ status: "needs_approval" });
  limitBot("50");
  const { orderId } = await callAs("oauth:bot", "schedule_payment", terms);
  limitBot("0.05");
  const isHeld = ({ detail }) => /for caller oauth:bot/.test(detail);
  await until(async () => (await callAs("oauth:other", "list_orders", { orderId })).events.some(isHeld));

  expect(await callAs("oauth:other", "cancel_order", { orderId })).toMatch(/^FORBIDDEN/);
  expect(await runCommand(["orders", "cancel", orderId], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Cancelled"),
  });
  expect((await runCommand(["orders", "list"], env)).stdout).toMatch(/Cancelled.*in a terminal.*only while Purser/s);
  const readOnly = await runCommand(["run"], { ...env, PURSER_READ_ONLY: "true" });
  expect(readOnly).toMatchObject({ code: 1, stderr: expect.stringContaining("runs no orders") });
});

test.runIf(HAS_SURFPOOL).concurrent("a run that the node never lands is reported as held up", async () => {
  const chain = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 30 });
  const [own, hook, to] = [await startRelay(chain), await startHook(), newAddress()];
  own.fault = ({ method }) => (method === "sendTransaction" ? { result: "1".repeat(64) } : undefined);
  const settings = { RPC_URL: own.url, PURSER_HOME: newHome(), PURSER_NOTIFY_URL: hook.url };
  const purser = await chain.start({ ...settings, ...(await journalSettings()) });
  const { orderId } = await purser.call("schedule_payment", { to, amount: "1", at: new Date().toISOString() });
  await until(async () => /did not land/.test((await orderOf(purser, orderId)).heldUpBy));
  own.fault = undefined;
  await until(() => hook.posts.at(-1)?.event === "order.filled");
  expect(hook.posts[0]).toMatchObject({ event: "order.held", run: 1 });
  expect(await chain.lamports(to)).toBe(SOL);
});

test("the owner is asked once about the whole, and runs stop for a pause and for a tightened policy", async () => {
  const [purser, to] = [await start(), newAddress()];
  const limits = (perOperation) => ({ limits: { SOL: { perOperation, perDay: "1" } } });
  purser.setPolicy(limits("1"));
  const terms = { to, amount: "2", every: "1d", times: 5 };
  const asked = await purser.call("schedule_payment", terms);
  expect(asked).toMatchObject({ status: "needs_approval", message: expect.stringContaining("10.00025 SOL") });
  const text = await withJournal(purser, async (journal) =>
    requestText(await describeRequest(journal, (await journal.entry(asked.operationId)).operation)),
  );
  expect(text).toMatch(
    /every day, 5 times, starting at once: 10 SOL in all.*Leaves the wallet.* 10 SOL.*cancel the order/s,
  );
  const orderId = await approved(purser, asked);
  expect(await purser.call("schedule_payment", terms)).toMatchObject({ status: "active", orderId });
  await until(async () => (await orderOf(purser, orderId)).made === 1);
  expect((await purser.call("get_wallet")).limits).toMatchObject([{ spentToday: "2.000005", leftToday: "0" }]);

  await withJournal(purser, (journal) => journal.write((query) => pauseSigning(query, "test")));
  skipAhead(DAY);
  expect((await lookedAfter(purser)).notice).toContain("paused");
  purser.setPolicy(limits("0.9"));
  await withJournal(purser, (journal) => journal.write(resumeSigning));
  expect(await until(async () => (await orderOf(purser, orderId)).heldUpBy)).toMatch(/over the limit of 0.9 an op/);
  expect(await node.lamports(to)).toBe(2n * SOL);

  purser.setPolicy(limits("1"));
  skipAhead(60_000);
  await until(async () => (await orderOf(purser, orderId)).made === 2);
  expect(await node.lamports(to)).toBe(4n * SOL);
  expect(await purser.call("transfer", { to, amount: "2" })).toMatchObject({ status: "needs_approval" });
});

test("an approved order pays a recipient's rent once, and stays with the address that the owner saw", async () => {
  const [purser, worker, other] = [await start(), node.newWallet(), newAddress()];
  const [mint, to] = [await createMint(node, purser.wallet), worker.publicKey.toBase58()];
  await mint.give(purser.address, 100_000_000n);
  const name = async (address) => approved(purser, await purser.call("save_contact", { name: "Sam", address }));
  await name(to);
  purser.setPolicy({ limits: { SOL: { perDay: "1" } } });
  const terms = { to: "Sam", amount: "3", token: mint.address, every: "1d", times: 3 };
  const orderId = await approved(purser, await purser.call("schedule_payment", terms));
  await Promise.all([name(other), until(async () => (await orderOf(purser, orderId)).made === 1)]);
  skipAhead(DAY);
  await until(async () => (await orderOf(purser, orderId)).made === 2);
  expect(await node.tokens(other, mint.address)).toBe(0n);
  expect(await node.tokens(to, mint.address)).toBe(6_000_000n);

  const { value } = await node.rpc("getTokenAccountsByOwner", to, { mint: mint.address }, { encoding: "base64" });
  node.setAccount(value[0].pubkey, { lamports: 0, owner: "11111111111111111111111111111111", data: Buffer.alloc(0) });
  skipAhead(DAY);
  expect(await until(async () => (await orderOf(purser, orderId)).heldUpBy)).toMatch(/rent is outside what the owner/);
});

test("after downtime one late payment is made and the rest are reported, and a restore stops the order", async () => {
  const [first, to, hook] = [await start(), newAddress(), await startHook()];
  const terms = { to, amount: "1", at: inADay(), every: "1d", times: 9, idempotencyKey: "daily" };
  const { orderId } = await first.call("schedule_payment", terms);
  const single = await first.call("schedule_payment", { to, amount: "7", at: inADay() });
  const [place, file] = [{ home: first.home, databaseUrl: first.env.PURSER_DATABASE_URL }, join(tempFolder(), "b.db")];
  await backUp(place, file);
  await first.close();

  skipAhead(8.5 * DAY);
  const purser = await node.start({ ...first.env, PURSER_NOTIFY_URL: hook.url }, { wallet: first.wallet });
  await until(() => hook.posts.length === 3);
  expect(await orderOf(purser, orderId)).toMatchObject({ status: "active", made: 1, missed: 7 });
  expect(await orderOf(purser, single.orderId)).toMatchObject({ status: "expired", made: 0, missed: 1 });
  expect(hook.posts).toContainEqual(expect.objectContaining({ event: "order.missed", orderId, run: 1, count: 7 }));
  expect(await node.lamports(to)).toBe(SOL);
  await purser.close();

  await restore(place, file);
  const restored = await node.start({ ...first.env, PURSER_NOTIFY_URL: hook.url }, { wallet: first.wallet });
  await until(() => hook.posts.filter(({ event }) => event === "order.stopped").length === 2);
  expect(await restored.call("list_orders")).toMatchObject({ active: 0, total: 2 });
  expect((await restored.raw("schedule_payment", terms)).structuredContent).toMatchObject({
    status: "expired",
    message: expect.stringMatching(/0 of 9 made.*may have forgotten later runs/),
  });
  expect(await node.lamports(to)).toBe(SOL);
});

test("a run whose time passes while it is planned, as when the machine sleeps, is missed", async () => {
  const [own, to] = [await startRelay(node), newAddress()];
  const purser = await start({ RPC_URL: own.url });
  const { orderId } = await purser.call("schedule_payment", { to, amount: "1", at: inADay(), every: "1d", times: 9 });
  let [isPlanning, isAwake] = [false, false];
  own.fault = async ({ method, forward }) => {
    if (method !== "simulateTransaction") return undefined;
    const answer = await forward();
    isPlanning = true;
    return until(() => isAwake && answer);
  };
  skipAhead(DAY);
  await until(() => isPlanning);
  skipAhead(3.5 * DAY);
  isAwake = true;
  await until(async () => {
    const { made, missed } = await orderOf(purser, orderId);
    return made + missed === 4;
  });
  expect(await orderOf(purser, orderId)).toMatchObject({ made: 1, missed: 3 });
  expect(await node.lamports(to)).toBe(SOL);
});

test("an order in a journal of format 4 goes on under its approval", async () => {
  const written = JSON.parse(readFileSync("test/spend/fixtures/journal-4.json", "utf8"));
  const [wallet, recipient] = [1, 2].map((byte) => Keypair.fromSeed(new Uint8Array(32).fill(byte)));
  // Purser goes by the chain's clock, so the chain too must be from when the second run is due.
  skipAhead(written.writtenAt + 32 * DAY - Date.now());
  const chain = await openNode("sandbox");
  chain.fund(wallet.publicKey.toBase58());
  const settings = { PURSER_HOME: newHome() };
  copyFileSync("test/spend/fixtures/journal-4.db", join(settings.PURSER_HOME, "journal.db"));
  writeFileSync(join(settings.PURSER_HOME, "policy.json"), JSON.stringify({ limits: { SOL: { perOperation: "2" } } }));
  const purser = await chain.start(
    { ...settings, RPC_URL: (await startRelay(chain, { cluster: "devnet" })).url },
    { wallet },
  );
  const [{ orderId }, alert] = written.orders;
  await until(async () => (await orderOf(purser, orderId)).made === 2);
  expect(await purser.call("list_orders")).toMatchObject({
    orders: [{ status: "active", missed: 0 }, alert],
    events: [{ kind: "filled", run: 2 }, ...written.events],
  });
  expect(await chain.lamports(recipient.publicKey)).toBe(3n * SOL);
});

test("a declined order is not placed", async () => {
  const purser = await start();
  purser.setPolicy({ limits: { SOL: { perDay: "1" } } });
  const terms = { to: newAddress(), amount: "2", at: inADay() };
  await decideAsOwner(purser, (await purser.call("schedule_payment", terms)).operationId, false);
  expect(await purser.call("schedule_payment", terms)).toMatchObject({ status: "declined" });
  expect(await purser.call("list_orders")).toMatchObject({ total: 0 });
});

// Alone: other tests could hold this process for longer than PostgreSQL lets the restore stay silent.
test("a journal of format 3 takes orders once it is upgraded", async () => {
  const [place, to] = [{ PURSER_HOME: newHome(), ...(await journalSettings()) }, newAddress()];
  const { PURSER_HOME: home, PURSER_DATABASE_URL: databaseUrl } = place;
  const copy = join(databaseUrl ? tempFolder() : home, "journal.db");
  copyFileSync("test/spend/fixtures/journal-3.db", copy);
  if (databaseUrl) await restore({ home, databaseUrl }, copy);
  const purser = await node.start({ RPC_URL: relay.url, ...place });
  const { orderId } = await purser.call("schedule_payment", { to, amount: "1", at: new Date().toISOString() });
  await until(async () => (await orderOf(purser, orderId)).status === "finished");
  expect(await node.lamports(to)).toBe(SOL);
  expect((await purser.call("list_contacts")).contacts).toMatchObject([{ name: "Print shop" }]);
});
