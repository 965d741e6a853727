import { base58 } from "@scure/base";
import { describe, expect, test } from "vitest";
import { connectClient, spawnHttp } from "../support/clients.ts";
import { startIssuer } from "../support/issuer.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { openSession, PING, send } from "../support/requests.ts";

const PATIENTLY = { timeout: 30_000 };
const [issuer, node] = [await startIssuer(), await openNode("sandbox")];

describe("caps", async () => {
  const { url, stderr } = await spawnHttp(
    testEnv({
      ...issuer.settings,
      PURSER_HTTP_MAX_BODY_BYTES: "2000",
      PURSER_HTTP_MAX_SESSIONS: "3",
      PURSER_HTTP_REQUESTS_PER_MINUTE: "10",
      PURSER_HTTP_LOG_READS: "true",
    }),
  );
  async function join(sub) {
    const caller = await issuer.headers({ sub });
    return { ...caller, ...(await openSession(url, caller)) };
  }
  const ping = async (headers, body = PING) => (await send(url, headers, body)).statusCode;

  test("a full server ends the oldest session of the caller who has most", async () => {
    const sessions = [];
    for (const sub of ["quiet", "busy", "busy", "busy", "busy"]) sessions.push(await join(sub));
    expect(await Promise.all(sessions.map((session) => ping(session)))).toEqual([200, 404, 404, 200, 200]);
  });

  test("a body may reach the cap and not pass it, declared or not", async () => {
    const session = await join("large");
    expect(await ping(session, PING.padEnd(2000))).toBe(200);
    expect(await ping(session, PING.padEnd(2001))).toBe(413);
    expect(await ping({ ...session, "transfer-encoding": "chunked" }, PING.padEnd(2001))).toBe(413);
  });

  test("each caller has a rate of its own, in which a list counts in full", async () => {
    const session = await join("fast");
    const pings = Array.from({ length: 9 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" }));
    expect(await ping(session, JSON.stringify(pings))).toBe(200);
    const { statusCode, headers } = await send(url, session, PING);
    expect([statusCode, Number(headers["retry-after"]) > 0]).toEqual([429, true]);
    expect(await ping(await join("slow"))).toBe(200);
    const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
    expect(await ping(session, JSON.stringify(cancel))).toBe(202);
  });

  test("every line of the log is JSON", async () => {
    const line = { level: "info", msg: "request", caller: "oauth:slow", method: "ping", status: 200 };
    await expect.poll(() => stderr().split("\n").map(JSON.parse)).toContainEqual(expect.objectContaining(line));
  });
});

describe.each(["2025", "2026"])("SIGTERM, with a %s client's payment under way,", (era) => {
  async function stopInMidPayment(settings) {
    const relay = await startRelay(node);
    let goOn;
    relay.fault = ({ method }) =>
      method === "simulateTransaction" && !goOn ? new Promise((resolve) => (goOn = resolve)) : undefined;
    const key = base58.encode(node.newWallet().secretKey);
    const server = await spawnHttp(testEnv({ RPC_URL: relay.url, SOLANA_PRIVATE_KEY: key, ...settings }));
    const { call } = await connectClient({ era, via: "http" }, server.env, { url: server.url });
    const to = newAddress();
    const payment = call("transfer", { to, amount: "1" }).catch((error) => error);
    await expect.poll(() => goOn, PATIENTLY).toBeDefined();
    server.child.kill("SIGTERM");
    return { ...server, to, payment, goOn };
  }

  test("turns new requests away, answers the payment and then ends", async () => {
    const { url, exited, to, payment, goOn } = await stopInMidPayment();
    await expect.poll(async () => (await fetch(new URL("/healthz", url))).status, PATIENTLY).toBe(503);
    expect((await send(url)).statusCode).toBe(503);
    goOn();
    expect(await payment).toMatchObject({ status: "confirmed" });
    expect([await exited, await node.lamports(to)]).toEqual([[0, null], SOL]);
  });

  test("waits no longer than PURSER_HTTP_DRAIN_SECONDS", async () => {
    const { exited, to, stderr } = await stopInMidPayment({ PURSER_HTTP_DRAIN_SECONDS: "0.2" });
    expect([await exited, await node.lamports(to)]).toEqual([[0, null], 0n]);
    await expect.poll(stderr).toContain("have not finished");
  });
});
