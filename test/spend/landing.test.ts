import { setTimeout as sleep } from "node:timers/promises";
import { SystemProgram } from "@solana/web3.js";
import { describe, expect, test, vi } from "vitest";
import { HAS_SURFPOOL, newAddress, openNode, SOL } from "../support/nodes.ts";
import { OFFLINE } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const SLOWLY = { timeout: 60_000, interval: 100 };
const SWALLOWED = { result: "1".repeat(64) };

async function start(node, settings, options) {
  const [relay, to] = [await startRelay(node), newAddress()];
  const purser = await node.start({ RPC_URL: relay.url, ...settings }, options);
  const sent = () => relay.requests.filter(({ method }) => method === "sendTransaction").map(({ params }) => params[0]);
  return {
    ...purser,
    relay,
    to,
    sent,
    pay: (more, options) => purser.call("transfer", { to, amount: "1", ...more }, options),
  };
}

describe.runIf(HAS_SURFPOOL).concurrent("landing", async () => {
  if (!HAS_SURFPOOL) return;
  const node = await openNode("surfpool");

  test("a dropped transaction is resent, byte for byte, until it lands", async () => {
    const { relay, pay, sent, to } = await start(node);
    relay.fault = ({ method }) => (method === "sendTransaction" && relay.count(method) === 1 ? SWALLOWED : undefined);
    expect(await pay()).toMatchObject({ status: "confirmed" });
    expect([sent().length > 1, new Set(sent()).size, await node.lamports(to)]).toEqual([true, 1, SOL]);
  });

  test("a 504 after it landed pays once, and the repeat gets the first signature", async () => {
    const { relay, pay, to } = await start(node);
    relay.fault = ({ method, forward }) =>
      method === "sendTransaction" ? forward().then(() => ({ status: 504 })) : undefined;
    const { status, signature } = await pay();
    expect(await pay()).toMatchObject({ duplicate: true, signature });
    expect([status, await node.lamports(to)]).toEqual(["confirmed", SOL]);
  });

  test("it answers pending at the wait, reports progress, and keeps going", async () => {
    const { relay, pay, to, call } = await start(node, { PURSER_WAIT_SECONDS: "4" });
    relay.fault = ({ method }) => (method === "sendTransaction" ? SWALLOWED : undefined);
    const notices = [];
    const pending = await pay({}, { onprogress: ({ message }) => notices.push(message) });
    expect(pending).toMatchObject({
      status: "pending",
      signature: expect.any(String),
      message: expect.stringMatching(/Do not pay again/),
    });
    expect(notices).toContainEqual(expect.stringMatching(/Waiting for confirmation/));
    relay.fault = undefined;
    await vi.waitFor(async () => expect(await node.lamports(to)).toBe(SOL), SLOWLY);
    expect((await call("get_operations")).operations).toMatchObject([
      { status: "confirmed", signature: pending.signature },
    ]);
  });

  test("a new key is warned of and would be asked about while an equal payment is pending", async () => {
    const { relay, pay } = await start(node, { PURSER_WAIT_SECONDS: "4" });
    relay.fault = ({ method }) => (method === "sendTransaction" ? SWALLOWED : undefined);
    const { operationId } = await pay({ idempotencyKey: "a" });
    expect((await pay({ idempotencyKey: "b", dryRun: true })).warnings).toEqual([
      `An equal operation, ${operationId}, is still pending.`,
      expect.stringMatching(`would need the owner's approval.*operation ${operationId}`),
    ]);
  });

  test("what is not signed yet is not called sent", async () => {
    const { relay, pay, sent } = await start(node, { PURSER_WAIT_SECONDS: "12" });
    relay.fault = ({ method }) => {
      if (method === "simulateTransaction" && relay.count(method) === 1)
        return { status: 429, headers: { "retry-after": "6" } };
      if (method === "getLatestBlockhash" && relay.count(method) > 1)
        return { status: 429, headers: { "retry-after": "15" } };
    };
    expect(await pay()).toMatchObject({ status: "pending", message: expect.stringMatching(/^Not signed yet/) });
    expect(sent()).toEqual([]);
  });

  test("a read after a payment asks for a slot that has it, and waits for a node that lags", async () => {
    const { relay, pay, call } = await start(node);
    const [{ slot }] = (await node.rpc("getSignatureStatuses", [(await pay()).signature])).value;
    relay.fault = ({ method }) =>
      method === "getBalance" && relay.count(method) < 5 ? { error: { code: -32016, message: "behind" } } : undefined;
    expect(await call("get_balance")).toMatchObject({ amount: "98.999995" });
    expect(relay.requests.find(({ method }) => method === "getBalance").params[1].minContextSlot).toBe(Number(slot));
  });

  test("another process picks it up after a kill, with no call", async () => {
    const first = await start(node, {}, { spawn: true });
    first.relay.fault = ({ method }) =>
      method === "sendTransaction" && process.kill(first.pid, "SIGKILL") ? "reset" : undefined;
    await expect(first.pay()).rejects.toThrow(/Connection closed/);
    await node.start({ PURSER_HOME: first.home }, { spawn: true });
    await vi.waitFor(async () => expect(await node.lamports(first.to)).toBe(SOL), SLOWLY);
  });

  test("a transaction that lands with an error is failed, costs its fee, and may be tried again", async () => {
    const { relay, pay, raw, to, wallet, address, setPolicy, call } = await start(node);
    setPolicy({ limits: { SOL: { perDay: "100" } } });
    const drain = SystemProgram.transfer({
      fromPubkey: wallet.publicKey,
      toPubkey: node.newWallet().publicKey,
      lamports: 60n * SOL,
    });
    relay.fault = async ({ method }) =>
      void (method === "sendTransaction" && relay.count(method) === 1 && (await node.send([drain], [wallet])));
    const { isError, structuredContent: failed } = await raw("transfer", { to, amount: "50", idempotencyKey: "k" });
    expect(isError).toBe(true);
    expect(failed).toMatchObject({
      status: "failed",
      signature: expect.any(String),
      message: expect.stringMatching(/not enough SOL/),
    });
    expect(failed.changes).toEqual([{ owner: address, token: "SOL", amount: "-0.000005" }]);
    expect((await call("get_wallet")).limits).toMatchObject([{ spentToday: "0.000005" }]);

    await call("request_airdrop", { amount: "20" });
    expect(await pay({ amount: "50", idempotencyKey: "k" })).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(to)).toBe(50n * SOL);
  });

  test.each(["getMultipleAccounts", "getSignatureStatuses"])("Retry-After on %s is honoured", async (limited) => {
    const { relay, pay } = await start(node);
    const times = [];
    relay.fault = ({ method }) =>
      method === limited && times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "2" } } : undefined;
    expect(await pay()).toMatchObject({ status: "confirmed" });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1990);
  });

  test("a node that hangs gets an answer within the wait, and the server stays up", async () => {
    const { relay, pay } = await start(node, { PURSER_WAIT_SECONDS: "4" });
    relay.fault = () => "hang";
    await expect(pay()).rejects.toThrow(/^UPSTREAM_UNAVAILABLE.*Nothing was sent/);
    relay.fault = undefined;
    expect(await pay()).toMatchObject({ status: "confirmed" });
  });

  test("it fails over within the cluster, and never to another", async () => {
    const [good, spare, devnet] = [
      await startRelay(node),
      await startRelay(node),
      await startRelay(node, { cluster: "devnet" }),
    ];
    const { pay, to } = await start(node, { RPC_URL: [OFFLINE, good.url, devnet.url, spare.url].join(", ") });
    await pay();
    good.fault = () => ({ status: 503 });
    expect(await pay({ amount: "2" })).toMatchObject({ status: "confirmed" });
    expect(new Set(devnet.requests.map(({ method }) => method))).toEqual(new Set(["getGenesisHash"]));
    expect(await node.lamports(to)).toBe(3n * SOL);
  });

  test("cancellation stops what is not yet sent", async () => {
    const { relay, pay, sent, call } = await start(node);
    const cancel = new AbortController();
    relay.fault = async ({ method }) => {
      if (method !== "simulateTransaction") return;
      cancel.abort();
      await sleep(200);
    };
    await expect(pay({}, { signal: cancel.signal })).rejects.toThrow(/abort/i);
    await vi.waitFor(
      async () => expect((await call("get_operations")).operations).toMatchObject([{ status: "refused" }]),
      SLOWLY,
    );
    expect(sent()).toEqual([]);
  });
});

describe.runIf(HAS_SURFPOOL).concurrent("expiry", async () => {
  if (!HAS_SURFPOOL) return;
  const node = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 30 });

  test("only the proof of expiry frees the budget and allows a new signature", async () => {
    const { relay, pay, to, setPolicy } = await start(node);
    setPolicy({ limits: { SOL: { perDay: "1.5" } } });
    relay.fault = ({ method }) => (method === "sendTransaction" ? SWALLOWED : undefined);
    const expired = await pay({ idempotencyKey: "k" });
    expect(expired).toMatchObject({ status: "expired", fee: "0", changes: [] });
    relay.fault = undefined;
    const again = await pay({ idempotencyKey: "k" });
    expect([again.status, again.signature === expired.signature, await node.lamports(to)]).toEqual([
      "confirmed",
      false,
      SOL,
    ]);
  });

  test("past the node's own ledger, the wallet's history proves it", async () => {
    const { relay, pay } = await start(node);
    relay.fault = ({ method }) => ({ sendTransaction: SWALLOWED, minimumLedgerSlot: { result: 1e12 } })[method];
    expect(await pay()).toMatchObject({ status: "expired" });
    expect(relay.count("getSignaturesForAddress")).toBeGreaterThan(0);
  });

  test.each([
    [
      "cannot reach its archive",
      () => ({
        getSignatureStatuses: { result: { context: { slot: 1e12 }, value: [null] } },
        minimumLedgerSlot: { result: 1e12 },
      }),
    ],
    ["lags", () => ({ getSignatureStatuses: { result: { context: { slot: 1 }, value: [null] } } })],
    [
      "has lost its history",
      () => ({
        getSignatureStatuses: { result: { context: { slot: 1e12 }, value: [null] } },
        getFirstAvailableBlock: { result: 1e12 },
        minimumLedgerSlot: { result: 1e12 },
      }),
    ],
  ])("a node that %s proves nothing", async (_, replies) => {
    const { relay, pay, to, sent } = await start(node, { PURSER_WAIT_SECONDS: "12" });
    relay.fault = ({ method }) => replies()[method];
    expect(await pay()).toMatchObject({ status: "pending" });
    relay.fault = undefined;
    expect(await pay()).toMatchObject({ status: "confirmed", duplicate: true });
    expect([new Set(sent()).size, await node.lamports(to)]).toEqual([1, SOL]);
  });
});
