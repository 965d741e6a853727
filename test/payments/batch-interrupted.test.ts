import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { base58 } from "@scure/base";
import { SystemProgram } from "@solana/web3.js";
import { describe, expect, test, vi } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { CONNECTIONS, connectClient } from "../support/clients.ts";
import { HAS_SURFPOOL, NODES, openNode, SOL } from "../support/nodes.ts";
import { tempFolder, testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { csvOf, each, newRows, timesPaid } from "./batch-support.ts";

const SLOWLY = { timeout: 60_000, interval: 100 };
/** SOL rows in a version 1 transaction. */
const FULL = 62;
const SWALLOWED = { result: "1".repeat(64) };

async function start(node, settings, options) {
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: testEnv().PURSER_HOME, ...settings }, options);
  const pay = (rows, more, options) => purser.call("batch_transfer", { csv: csvOf(rows), ...more }, options);
  return { ...purser, relay, pay };
}

const node = await openNode("sandbox");

describe.concurrent("a payout that is interrupted", () => {
  const KILLS = [
    ["sandbox", 1000, undefined],
    ["surfpool", 4 * FULL, "december"],
  ].filter(([name]) => NODES.includes(name));

  test.each(KILLS)(
    "by kill -9 halfway pays each row once (%s, %i rows, key: %s)",
    async (name, count, idempotencyKey) => {
      const node = await openNode(name);
      const [first, rows] = [await start(node, {}, { spawn: true }), newRows(count)];
      first.setPolicy({ limits: { SOL: { perDay: "2" } } });
      const transactionCount = Math.ceil(count / FULL);
      const half = Math.floor(transactionCount / 2);
      let sends = 0;
      first.relay.fault = ({ method }) => (method === "sendTransaction" && ++sends >= half ? "hang" : undefined);
      const ending = first.pay(rows, { idempotencyKey }).catch((error) => error);
      await expect.poll(async () => sends >= half && (await timesPaid(node, rows)).includes(1), SLOWLY).toBe(true);
      process.kill(first.pid, "SIGKILL");
      expect((await ending).message).toMatch(/Connection closed/);
      expect(new Set(await timesPaid(node, rows))).toEqual(new Set([0, 1]));

      const second = await start(node, { PURSER_HOME: first.home }, { spawn: true, wallet: first.wallet });
      const sorted = rows.toSorted((a, b) => a.to.localeCompare(b.to));
      const result = await second.pay(sorted, { idempotencyKey });
      expect(result).toMatchObject({ status: "confirmed", paid: count, transactionCount });
      expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
      const spent = formatSol(100n * SOL - (await node.lamports(first.address)));
      expect(result.changes).toEqual([{ owner: first.address, token: "SOL", amount: `-${spent}` }]);
      expect((await second.call("get_wallet")).limits).toMatchObject([{ spentToday: spent }]);
    },
  );

  test("by cancellation stops, and a repeat pays the rest", async () => {
    const [{ relay, pay, call }, rows, cancel] = [await start(node), newRows(620), new AbortController()];
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      cancel.abort();
      await sleep(200);
    };
    await expect(pay(rows, {}, { signal: cancel.signal })).rejects.toThrow(/abort/i);
    await vi.waitFor(
      async () => expect((await call("get_operations")).operations).toMatchObject([{ status: "expired" }]),
      SLOWLY,
    );
    expect(new Set(await timesPaid(node, rows))).toEqual(new Set([0, 1]));
    relay.fault = undefined;
    expect(await pay(rows)).toMatchObject({
      status: "confirmed",
      paid: 620,
      summary: expect.stringMatching(/unpaid of 620 rows/),
    });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("by transactions that fail names the unpaid lines, and a repeat pays only those", async () => {
    const { relay, pay, wallet, call } = await start(node);
    const rows = newRows(3 * FULL).map(({ to }, index) => ({
      to,
      units: index >= FULL && index < 2 * FULL ? SOL / 4n : SOL / 100n,
    }));
    const [fromPubkey, toPubkey] = [wallet.publicKey, node.newWallet().publicKey];
    let drained;
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      drained ??= node.send([SystemProgram.transfer({ fromPubkey, toPubkey, lamports: 90n * SOL })], [wallet]);
      await drained;
    };
    expect(await pay(rows)).toMatchObject({
      status: "failed",
      paid: 124,
      unpaid: 62,
      unpaidLines: "63-124",
      message: expect.stringMatching(/only the rest/),
    });
    await expect(pay(rows)).rejects.toThrow(/^INSUFFICIENT_FUNDS: The list takes 15.50002 SOL/);
    await call("request_airdrop", { amount: "20" });
    expect(await pay(rows, { dryRun: true })).toMatchObject({ status: "preview", paid: 124, transactionCount: 1 });
    const results = await Promise.all([pay(rows), pay(rows), pay(rows)]);
    expect(results).toMatchObject(Array(3).fill({ status: "confirmed", paid: 186, fee: "0.00002" }));
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test.runIf(HAS_SURFPOOL)("by transactions that expire does the same", async () => {
    const brisk = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 60 });
    const [{ relay, pay }, rows] = [await start(brisk), newRows(3 * FULL)];
    const isLost = (wire) => Buffer.from(wire, "base64").includes(base58.decode(rows[0].to));
    relay.fault = ({ method, params }) => (method === "sendTransaction" && isLost(params[0]) ? SWALLOWED : undefined);
    expect(await pay(rows)).toMatchObject({ status: "expired", paid: 124, unpaid: 62, unpaidLines: "1-62" });
    relay.fault = undefined;
    expect(await pay(rows)).toMatchObject({ status: "confirmed", paid: 186 });
    expect(await timesPaid(brisk, rows)).toEqual(each(rows, 1));
  });
});

/** A plugin whose signer signs one transaction, and the others only once the file `go` exists. */
const slowSigner = (wallet, go) => `
import { createPrivateKey, sign } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
const [d, x] = ${JSON.stringify([0, 32].map((at) => Buffer.from(wallet.secretKey).toString("base64url", at, at + 32)))};
const key = createPrivateKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", d, x } });
let isFirst = true;
async function signSlowly(message) {
  while (!isFirst && !existsSync(${JSON.stringify(go)})) await sleep(50);
  isFirst = false;
  return sign(null, message, key);
}
export default () => ({ signer: { address: "${wallet.publicKey}", sign: signSlowly } });`;

describe.concurrent("a payout that outlasts the wait", () => {
  test.each(CONNECTIONS)("answers pending and goes on unasked, in $era over $via", async (connection) => {
    const [rows, folder] = [newRows(21), tempFolder()];
    const [plugin, go] = [join(folder, "signer.mjs"), join(folder, "go")];
    writeFileSync(plugin, slowSigner(node.newWallet(), go));
    const settings = {
      RPC_URL: node.url,
      SOLANA_NETWORK: "localnet",
      PURSER_PLUGINS: plugin,
      PURSER_WAIT_SECONDS: "6",
    };
    const { call } = await connectClient(connection, testEnv(settings));
    // On a busy machine the wait can end before anything is sent, which is an error and safe to repeat.
    const pay = (list) => vi.waitFor(() => call("batch_transfer", { csv: csvOf(list) }), SLOWLY);
    const pending = await pay(rows);
    expect([pending.status, pending.paid + pending.inFlight]).toEqual(["pending", 21]);
    const edited = () =>
      expect(call("batch_transfer", { csv: csvOf(rows.slice(1)) })).rejects.toThrow(/is still paying/);
    await vi.waitFor(edited, SLOWLY);

    writeFileSync(go, "");
    await vi.waitFor(async () => expect(await timesPaid(node, rows)).toEqual(each(rows, 1)), SLOWLY);
    await vi.waitFor(
      async () => expect(await pay(rows)).toMatchObject({ status: "confirmed", duplicate: true, paid: 21 }),
      SLOWLY,
    );
  });

  test("while it is being simulated sends nothing, and says to split it", async () => {
    const { relay, pay } = await start(node);
    const limited = { status: 429, headers: { "retry-after": "600" } };
    relay.fault = ({ method }) => (method === "simulateTransaction" && relay.count(method) > 3 ? limited : undefined);
    await expect(pay(newRows(17 * FULL))).rejects.toThrow(/^RATE_LIMITED.* of 17 transactions.*split/is);
    expect(relay.count("sendTransaction")).toBe(0);
  });
});
