import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

const HOUR = 3_600_000;
const SLOWLY = { timeout: 30_000, interval: 50 };
const ASKED = { status: "needs_approval", message: expect.stringMatching(/call ended without an outcome/) };
const node = await openNode("sandbox");

async function start(settings, options) {
  const relay = await startRelay(node);
  const all = { RPC_URL: relay.url, PURSER_HOME: undefined, ...(await journalSettings()), ...settings };
  const [purser, to] = [await node.start(all, options), newAddress()];
  const pay = (more, options) => purser.call("transfer", { to, amount: "1", ...more }, options);
  const latest = () => withJournal(purser, async (journal) => (await journal.entries(1))[0].operation);
  /** Cancels the call as its transaction is sent, and waits for it to land without telling any caller. */
  async function cancelled(tool, input) {
    const cancel = new AbortController();
    relay.fault = ({ method }) => void (method === "sendTransaction" && cancel.abort());
    await expect(purser.call(tool, input, { signal: cancel.signal })).rejects.toThrow(/abort/i);
    await expect.poll(latest, SLOWLY).toMatchObject({ state: "confirmed" });
    relay.fault = undefined;
    return (await latest()).id;
  }
  const payUnheard = (more) => cancelled("transfer", { to, amount: "1", ...more });
  return { ...purser, relay, to, pay, latest, cancelled, payUnheard };
}

/** Keeps every confirmation back until `count` transactions have been sent. */
function holdUntilSent(relay, count) {
  const sent = new Set();
  relay.fault = ({ method, params }) => {
    if (method === "sendTransaction") sent.add(params[0]);
    return method === "getSignatureStatuses" && sent.size < count ? { status: 502 } : undefined;
  };
}

describe("a payment whose call ended without its outcome", () => {
  test("answers an equal call after a cancellation, until that has told the caller", async () => {
    const { pay, payUnheard, to } = await start();
    const operationId = await payUnheard();
    skipAhead(23 * HOUR);
    expect(await pay()).toMatchObject({ status: "confirmed", duplicate: true, operationId });
    expect(await node.lamports(to)).toBe(SOL);
    skipAhead(130_000);
    await pay();
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("after kill -9 and a restart at once, holds back a new key and answers an equal call", async () => {
    const first = await start({}, { spawn: true });
    first.relay.fault = async ({ method, forward }) => {
      if (method !== "sendTransaction") return;
      first.relay.fault = undefined;
      await forward();
      process.kill(first.pid, "SIGKILL");
    };
    await expect(first.pay()).rejects.toThrow(/Connection closed/);
    const { call } = await node.start(first.env, { wallet: first.wallet });
    const payment = { to: first.to, amount: "1" };
    expect(await call("transfer", { ...payment, idempotencyKey: "again" })).toMatchObject(ASKED);
    skipAhead(130_000);
    expect(await call("transfer", payment)).toMatchObject({ status: "confirmed", duplicate: true });
    expect(await node.lamports(first.to)).toBe(SOL);
  });

  test("while pending, holds back a new key, a memo and a list, but no other payment", async () => {
    const { pay, call, relay, to } = await start({ PURSER_WAIT_SECONDS: "4" });
    holdUntilSent(relay, 2);
    expect(await pay({ idempotencyKey: "a" })).toMatchObject({ status: "pending" });
    expect(await pay({ idempotencyKey: "b" })).toMatchObject(ASKED);
    expect(await pay({ memo: "again" })).toMatchObject(ASKED);
    await expect(call("batch_transfer", { csv: `${to},1` })).rejects.toThrow(/still paying/);
    expect((await pay({ memo: "x", dryRun: true })).warnings.join()).toMatch(/would need the owner's approval/);
    expect((await pay({ amount: "2" })).status).toMatch(/confirmed|pending/);
    expect(await node.lamports(to)).toBe(3n * SOL);
  });

  test("is refused under overLimit: refuse, and is forgotten a day after it settles", async () => {
    const { pay, payUnheard, setPolicy, to } = await start();
    setPolicy({ limits: { SOL: { perDay: "50" } }, overLimit: "refuse" });
    await payUnheard();
    await expect(pay({ memo: "again" })).rejects.toThrow(/^POLICY_REFUSED: It would do again/);
    skipAhead(24 * HOUR);
    expect((await pay()).duplicate).toBeUndefined();
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("is paid again once the owner approves, or get_operations has shown the outcome", async () => {
    const purser = await start();
    await purser.payUnheard();
    await decideAsOwner(purser, (await purser.pay({ idempotencyKey: "b" })).operationId);
    expect(await purser.pay({ idempotencyKey: "b" })).toMatchObject({ status: "confirmed" });
    await purser.call("get_operations", { limit: 1 });
    expect(await purser.pay({ idempotencyKey: "c" })).toMatchObject(ASKED);
    await purser.call("get_operations");
    expect(await purser.pay({ memo: "third" })).toMatchObject({
      status: "confirmed",
      warnings: [expect.stringMatching(/paid this recipient the same amount/)],
    });
    expect(await node.lamports(purser.to)).toBe(3n * SOL);
  });

  test("is known by its owner and token, whichever tool made it", async () => {
    const { call, cancelled, pay, to } = await start();
    const { mint: token } = await call("create_token", { name: "Pay", symbol: "PAY", initialSupply: "9" });
    const operationId = await cancelled("batch_transfer", { csv: `${newAddress()},1\n${to},2.50`, token });
    const [{ pubkey }] = (await node.rpc("getTokenAccountsByOwner", to, { mint: token }, { encoding: "base64" })).value;
    expect(await pay({ to: pubkey, amount: "2.5", token })).toMatchObject(ASKED);
    expect(await call("mint_tokens", { to, amount: "2.5", token })).toMatchObject({
      message: expect.stringContaining(operationId),
    });
    expect(await pay({ amount: "2.5" })).toMatchObject({ status: "confirmed" });
  });

  test("holds back a new key where nobody is paid", async () => {
    const { call, cancelled } = await start();
    const launch = { name: "Once", symbol: "ONCE", initialSupply: "9" };
    await cancelled("create_token", launch);
    expect(await call("create_token", { ...launch, idempotencyKey: "again" })).toMatchObject(ASKED);
    const { mint: token } = await call("create_token", { ...launch, name: "Else" });
    await cancelled("burn_tokens", { token, amount: "2" });
    expect(await call("burn_tokens", { token, amount: "2", idempotencyKey: "b" })).toMatchObject(ASKED);
    expect(await call("get_balance", { token })).toMatchObject({ amount: "7" });
  });
});

test("a waiting request that pays nobody is told when the same is done another way", async () => {
  const { call, setPolicy } = await start();
  const { mint: token } = await call("create_token", { name: "Twice", symbol: "TWICE", initialSupply: "9" });
  const limit = (perOperation) => setPolicy({ limits: { SOL: { perOperation: "1" }, [token]: { perOperation } } });
  limit("1");
  expect(await call("burn_tokens", { token, amount: "all" })).toMatchObject({ status: "needs_approval" });
  limit("9");
  const { operationId } = await call("burn_tokens", { token, amount: "9" });
  expect(await call("burn_tokens", { token, amount: "all" })).toMatchObject({
    status: "needs_approval",
    message: expect.stringContaining(`${operationId} has already done the same`),
  });
});

test.each(["one server", "two servers"])("equal payments in flight together on %s both go ahead", async (where) => {
  const first = await start();
  const second = where === "one server" ? first : await node.start(first.env, { wallet: first.wallet });
  holdUntilSent(first.relay, 2);
  const paying = first.pay({ idempotencyKey: "a" });
  await expect.poll(() => first.relay.count("sendTransaction"), SLOWLY).toBeGreaterThan(0);
  const other = second.call("transfer", { to: first.to, amount: "1", idempotencyKey: "b" });
  expect(await Promise.all([paying, other])).toMatchObject([{ status: "confirmed" }, { status: "confirmed" }]);
  expect(await node.lamports(first.to)).toBe(2n * SOL);
});

describe("after the owner's no", () => {
  async function declined() {
    const purser = await start();
    purser.setPolicy({ limits: { SOL: { perOperation: "2" } } });
    await decideAsOwner(purser, (await purser.pay({ amount: "5" })).operationId, false);
    return purser;
  }
  const asked = { status: "needs_approval", message: expect.stringMatching(/declined a payment/) };

  test("smaller payments to that recipient are asked about for a day", async () => {
    const { pay, call, to } = await declined();
    expect(await call("batch_transfer", { csv: `${newAddress()},0.5\n${to},0.5` })).toMatchObject(asked);
    expect(await pay({ to: newAddress() })).toMatchObject({ status: "confirmed" });
    skipAhead(23 * HOUR);
    expect(await pay()).toMatchObject(asked);
    expect(await node.lamports(to)).toBe(0n);
    skipAhead(HOUR);
    expect(await pay()).toMatchObject({ status: "confirmed" });
  });

  test("until one is approved", async () => {
    const purser = await declined();
    await decideAsOwner(purser, (await purser.pay()).operationId);
    for (const amount of ["1", "1.5"]) expect(await purser.pay({ amount })).toMatchObject({ status: "confirmed" });
  });

  test("even where nothing is limited", async () => {
    const purser = await start();
    await purser.payUnheard();
    await decideAsOwner(purser, (await purser.pay({ memo: "again" })).operationId, false);
    expect(await purser.pay({ amount: "0.5" })).toMatchObject(asked);
  });
});
