import { discoverOAuthProtectedResourceMetadata } from "@modelcontextprotocol/sdk/client/auth.js";
import { base58 } from "@scure/base";
import { generateKeyPair, UnsecuredJWT } from "jose";
import { describe, expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { connectClient, spawnHttp } from "../support/clients.ts";
import { AUDIENCE, startIssuer } from "../support/issuer.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";
import { openSession, PING, send } from "../support/requests.ts";

const STATIC = "a-long-random-test-token";
const READ = { scope: "openid purser:read" };
const [issuer, node] = [await startIssuer(), await openNode("sandbox")];
const key = { SOLANA_PRIVATE_KEY: base58.encode(node.newWallet().secretKey) };
const server = await spawnHttp(testEnv({ ...node.settings(), ...key, ...issuer.settings, PURSER_HTTP_TOKEN: STATIC }));
const now = Math.floor(Date.now() / 1000);

test.each([
  ["missing", async () => ({}), /Missing/],
  ["wrong", async () => ({ authorization: `Bearer ${STATIC}x` }), /Wrong token/],
  ["expired", () => issuer.headers({ exp: now - 3600 }), /expired/],
  ["just expired", () => issuer.headers({ exp: now - 1 }), /expired/],
  ["not yet valid", () => issuer.headers({ nbf: now + 3000 }), /nbf/],
  ["for another audience", () => issuer.headers({ aud: "https://other.example/mcp" }), /aud/],
  ["for no audience", () => issuer.headers({ aud: undefined }), /aud/],
  ["from another issuer", () => issuer.headers({ iss: "https://other.example" }), /iss/],
  ["everlasting", () => issuer.headers({ exp: undefined }), /exp/],
  ["nobody's", () => issuer.headers({ sub: undefined }), /sub/],
  ["signed by another key", async () => issuer.headers({}, {}, (await generateKeyPair("ES256")).privateKey), /Wrong/],
  ["signed by an unknown key", () => issuer.headers({}, { kid: "two" }), /Wrong/],
  ["signed with a shared secret", () => issuer.headers({}, { alg: "HS256" }, new Uint8Array(32)), /Wrong/],
  ["unsigned", async () => ({ authorization: `Bearer ${new UnsecuredJWT({ aud: AUDIENCE }).encode()}` }), /Wrong/],
])("a token that is %s is refused, with the way to get one", async (_name, headersOf, reason) => {
  const { statusCode, headers } = await send(server.url, await headersOf());
  expect([statusCode, headers["www-authenticate"]]).toEqual([401, expect.stringMatching(reason)]);
  expect(headers["www-authenticate"]).toContain('"https://purser.example/.well-known/oauth-protected-resource/mcp"');
});

test.each([
  [{ scope: "openid purser:spender" }, 403],
  [{ scope: undefined }, 403],
  [{ scope: undefined, scp: ["purser:read"] }, 200],
  [{ scope: undefined, scp: "openid purser:read", aud: ["another", AUDIENCE] }, 200],
])("a token with %j gets %i, under the public name too", async (claims, status) => {
  expect((await send(server.url, { ...(await issuer.headers(claims)), host: "purser.example" })).statusCode).toBe(
    status,
  );
});

test("a client finds the issuer and the scopes without a token", async () => {
  expect(await discoverOAuthProtectedResourceMetadata(server.url)).toMatchObject({
    resource: AUDIENCE,
    authorization_servers: [issuer.settings.PURSER_OAUTH_ISSUER],
    scopes_supported: ["purser:read", "purser:spend"],
  });
});

describe.each(["2025", "2026"])("a %s client", (era) => {
  const connect = (token) => connectClient({ era, via: "http" }, server.env, { url: server.url, token });

  test("with the read scope is offered no writing tool, and can call none", async () => {
    const [reader, spender] = [await connect(await issuer.token(READ)), await connect(await issuer.token())];
    const { tools } = await spender.client.listTools();
    const reading = tools.filter(({ annotations }) => annotations.readOnlyHint);
    expect((await reader.client.listTools()).tools).toEqual(reading);
    expect((await reader.call("get_balance")).network).toBe("sandbox");

    const to = newAddress();
    await expect(reader.raw("transfer", { to, amount: "1" })).rejects.toThrow(/scope/);
    await expect(reader.raw("request_airdrop")).rejects.toThrow(/scope/);
    expect(await node.lamports(to)).toBe(0n);
  });

  test.each([
    ["oauth:payroll", () => issuer.token()],
    ["token", () => STATIC],
  ])("that may spend is recorded as %s", async (caller, tokenOf) => {
    const [token, to] = [await tokenOf(), newAddress()];
    const { operationId } = await (await connect(token)).call("transfer", { to, amount: "1" });
    const entry = await withJournal(server, (journal) => journal.entry(operationId));
    expect([entry.operation.caller, await node.lamports(to)]).toEqual([caller, SOL]);
    await expect
      .poll(server.stderr)
      .toContain(`"caller":"${caller}","method":"tools/call","tool":"transfer","status":200`);
    for (const unsaid of [token, to]) expect(server.stderr()).not.toContain(unsaid);
  });
});

test("a read-only token is told the scope it lacks, also for a payment inside a list of requests", async () => {
  const [reader, to] = [await issuer.headers(READ), newAddress()];
  const params = { name: "transfer", arguments: { to, amount: "1" } };
  const body = `[${PING},${JSON.stringify({ jsonrpc: "2.0", id: 3, method: "tools/call", params })}]`;
  const { statusCode, headers } = await send(
    server.url,
    { ...reader, ...(await openSession(server.url, reader)) },
    body,
  );
  expect([statusCode, await node.lamports(to)]).toEqual([403, 0n]);
  expect(headers["www-authenticate"]).toMatch(/insufficient_scope.*scope="purser:read purser:spend"/);
});

test("a session is refused to another caller and to a lesser token, and outlives a renewed one", async () => {
  const session = await openSession(server.url, await issuer.headers());
  const others = [
    await issuer.headers({ sub: "audit" }),
    { authorization: `Bearer ${STATIC}` },
    await issuer.headers(READ),
  ];
  for (const other of others)
    for (const [body, method] of [[PING], ["", "GET"], ["", "DELETE"]])
      expect((await send(server.url, { ...other, ...session }, body, method)).statusCode).toBe(404);
  expect((await send(server.url, { ...(await issuer.headers({ jti: "2" })), ...session }, PING)).statusCode).toBe(200);
});

test("while the issuer's keys cannot be had, a token is neither accepted nor called wrong", async () => {
  const { url, stderr } = await spawnHttp(testEnv(issuer.settings));
  issuer.isDown = true;
  expect((await send(url, await issuer.headers())).statusCode).toBe(500);
  await expect.poll(stderr).toContain("PURSER_OAUTH_JWKS_URL");
  issuer.isDown = false;
  expect((await send(url, await issuer.headers())).statusCode).toBe(200);
});

test.each([
  [{ PURSER_OAUTH_AUDIENCE: "" }, /PURSER_OAUTH_AUDIENCE is not set/],
  [{ PURSER_OAUTH_JWKS_URL: "http://issuer.example/keys" }, /PURSER_OAUTH_JWKS_URL is not a usable URL/],
  [{ PURSER_OAUTH_AUDIENCE: "purser" }, /PURSER_OAUTH_RESOURCE is not set/],
])("%j stops the start", (change, message) => {
  expect(() => loadConfiguration({ env: testEnv({ ...issuer.settings, ...change }) })).toThrow(message);
});
