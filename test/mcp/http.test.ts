import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { GENESIS_HASHES } from "../../src/core/networks.ts";
import { connectClient, runCommand, spawnHttp } from "../support/clients.ts";
import { serveLoopback } from "../support/loopback.ts";
import { OFFLINE, testEnv } from "../support/purser.ts";
import { openSession, PING, send } from "../support/requests.ts";

const TOKEN = "a-long-random-test-token";
const KEY = base58.encode(Keypair.generate().secretKey);
const nodeOf = (genesisHash) =>
  serveLoopback((_request, response, body) =>
    response.end(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(body).id, result: genesisHash })),
  );

describe("with a token", () => {
  const authorization = `Bearer ${TOKEN}`;
  let server;
  beforeAll(async () => {
    server = await spawnHttp(testEnv({ PURSER_HTTP_TOKEN: TOKEN }), ["--allowed-hosts", "Purser.example"]);
  });

  test.each(["2025", "2026"])("serves a %s client that has it, and no other", async (era) => {
    const connect = (token) => connectClient({ era, via: "http" }, server.env, { url: server.url, token });
    expect((await (await connect(TOKEN)).call("get_balance")).network).toBe("sandbox");
    await expect(connect(`${TOKEN}x`)).rejects.toThrow();
  });

  test.each([
    [{}, 401],
    [{ authorization: "Bearer wrong" }, 401],
    [{ authorization: `Basic ${TOKEN}` }, 401],
    [{ authorization, host: "other.example" }, 403],
    [{ authorization, origin: "https://other.example" }, 403],
    [{ authorization, origin: "null" }, 403],
    [{ authorization, host: "purser.example", origin: "https://purser.example" }, 200],
    [{ authorization, "content-type": "text/plain" }, 415],
    [{ authorization, "mcp-session-id": "unknown" }, 404],
  ])("answers %j with %i", async (headers, status) => {
    expect((await send(server.url, headers)).statusCode).toBe(status);
  });

  test("refuses a body that is not JSON, or is too large", async () => {
    expect((await send(server.url, { authorization }, "{")).statusCode).toBe(400);
    expect((await send(server.url, { authorization, "content-length": "99000000" }, "")).statusCode).toBe(413);
  });

  test("a session needs the token each time, and ends on DELETE", async () => {
    const session = await openSession(server.url, { authorization });
    expect((await send(server.url, session, PING)).statusCode).toBe(401);
    expect((await send(server.url, { authorization, ...session }, PING)).statusCode).toBe(200);
    expect((await send(server.url, { authorization, ...session }, "", "DELETE")).statusCode).toBe(200);
    expect((await send(server.url, { authorization, ...session }, PING)).statusCode).toBe(404);
  });

  test("health needs no token, and other paths are not found", async () => {
    expect(await (await fetch(new URL("/healthz", server.url))).json()).toEqual({ status: "ok" });
    expect((await fetch(new URL("/", server.url))).status).toBe(404);
  });

  test("a port in use is named", async () => {
    const { code, stderr } = await runCommand(["http", "--port", new URL(server.url).port]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/EADDRINUSE.*--port/)]);
  });

  test("SIGTERM ends it cleanly, with clients connected", async () => {
    server.child.kill("SIGTERM");
    expect(await server.exited).toEqual([0, null]);
    expect(server.stderr()).not.toContain(TOKEN);
  });
});

describe("without a token", () => {
  test.each([
    ["off loopback", ["--host", "0.0.0.0"], async () => ({})],
    [
      "with a key on mainnet",
      [],
      async () => ({ SOLANA_PRIVATE_KEY: KEY, SOLANA_NETWORK: "mainnet", RPC_URL: OFFLINE }),
    ],
    [
      "with a key on an unnamed mainnet",
      [],
      async () => ({ SOLANA_PRIVATE_KEY: KEY, RPC_URL: await nodeOf(GENESIS_HASHES.mainnet) }),
    ],
    ["with a key on a silent node", [], async () => ({ SOLANA_PRIVATE_KEY: KEY, RPC_URL: OFFLINE })],
  ])("it refuses to start %s", async (_name, args, settings) => {
    await expect(spawnHttp(testEnv(await settings()), args)).rejects.toThrow(/^INVALID_SETTING: .*PURSER_HTTP_TOKEN/);
  });

  test.each([
    ["a key on devnet", async () => ({ SOLANA_PRIVATE_KEY: KEY, RPC_URL: await nodeOf(GENESIS_HASHES.devnet) })],
    ["mainnet with no key", async () => ({ SOLANA_NETWORK: "mainnet", RPC_URL: OFFLINE })],
  ])("it serves %s, to its own names only", async (_name, settings) => {
    const { url } = await spawnHttp(testEnv(await settings()));
    expect((await send(url)).statusCode).toBe(200);
    expect((await send(url, { host: "other.example" })).statusCode).toBe(403);
  });
});
