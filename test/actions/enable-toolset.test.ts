import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_TOOLSETS } from "../../src/actions/toolsets.ts";
import { builtInListings } from "../../src/mcp/built-in.ts";
import { createServer } from "../../src/mcp/create-server.ts";
import { CONNECTIONS, connectClient } from "../support/clients.ts";
import { startIssuer } from "../support/issuer.ts";
import { decideAsOwner } from "../support/owner.ts";
import { spawnPurser, startPurser, testEnv } from "../support/purser.ts";

const UNLOCKED = { PURSER_TOOLSETS: "", PURSER_WAIT_SECONDS: "30" };
const EVENTUALLY = { timeout: 60_000, interval: 50 };
const staking = (writes) =>
  builtInListings.filter((one) => one.toolset === "staking" && one.writes === writes).map(({ tool }) => tool.name);
const [READING, SIGNING] = [staking(false), staking(true)];

const toolsOf = async ({ client }) => (await client.listTools()).tools;
const namesOf = async (purser) => (await toolsOf(purser)).map(({ name }) => name);
const stakingOf = async (purser) => (await namesOf(purser)).filter((name) => [...READING, ...SIGNING].includes(name));
const offered = async (purser) => (await toolsOf(purser)).find(({ name }) => name === "enable_toolset").description;
const setSwitches = ({ PURSER_HOME }, tools) =>
  writeFileSync(join(PURSER_HOME, "tools.json"), JSON.stringify({ version: 1, tools }));

test("it names each toolset that is off, and what it loads is there at the next start", async () => {
  const purser = await startPurser(UNLOCKED);
  const description = await offered(purser);
  for (const { toolset } of builtInListings)
    expect(new RegExp(`[:,] ${toolset}[ ,.]`).test(description), toolset).toBe(!DEFAULT_TOOLSETS.includes(toolset));
  expect(await purser.refusal("create_payment_request", {})).toContain("enable_toolset with toolset solana-pay");

  const loaded = await purser.call("enable_toolset", { toolset: " Solana-Pay " });
  expect(loaded).toMatchObject({ status: "confirmed", enabled: ["create_payment_request", "check_payment"] });
  expect((await purser.call("create_payment_request", { amount: "1" })).url).toMatch(/^solana:/);
  expect(await offered(purser)).not.toContain("solana-pay");
  expect(await namesOf(await startPurser(purser.env))).toContain("check_payment");
  expect(await purser.refusal("enable_toolset", { toolset: "stake" })).toMatch(/^NOT_FOUND: .*Use one of: .*staking/);
});

test("signing tools wait for the owner, whose yes reaches every server with no further call", async () => {
  const purser = await startPurser({ ...UNLOCKED, PURSER_WAIT_SECONDS: "3" });
  const other = await startPurser(purser.env);
  const asked = await vi.waitFor(() => purser.call("enable_toolset", { toolset: "staking" }), EVENTUALLY);
  expect(asked).toMatchObject({ status: "needs_approval", enabled: READING, waiting: SIGNING });
  expect(await stakingOf(purser)).toEqual(READING);
  expect(await purser.refusal(SIGNING[0], {})).toContain("is off");

  await decideAsOwner(purser, asked.operationId, true, { carried: true });
  for (const server of [purser, other])
    await vi.waitFor(async () => expect(await stakingOf(server)).toEqual(expect.arrayContaining(SIGNING)), EVENTUALLY);

  setSwitches(purser.env, { [SIGNING[0]]: false });
  const again = await vi.waitFor(() => purser.call("enable_toolset", { toolset: "staking" }), EVENTUALLY);
  expect(again.status).toBe("confirmed");
  expect(again.warnings).toEqual([expect.stringContaining(`(${SIGNING[0]}): the owner switched it off`)]);
  expect(await stakingOf(purser)).not.toContain(SIGNING[0]);
});

test("a no stands, and leaves the reading tools on", async () => {
  const answer = vi.fn(() => ({ action: "decline" }));
  const purser = await connectClient({ era: 2026, via: "stdio" }, testEnv(UNLOCKED), { answer });
  for (const _try of [1, 2])
    expect(await purser.call("enable_toolset", { toolset: "staking" })).toMatchObject({ status: "declined" });
  expect(answer).toHaveBeenCalledOnce();
  expect(answer.mock.calls[0][0].message).toContain(SIGNING.join(", "));
  expect(await stakingOf(purser)).toEqual(READING);
});

describe("it overrides nothing of the owner's", () => {
  test("PURSER_TOOLSETS", async () => {
    const purser = await startPurser({ PURSER_TOOLSETS: "default" });
    writeFileSync(join(purser.home, "enabled-tools.json"), JSON.stringify({ version: 1, tools: READING }));
    expect(await purser.refusal("enable_toolset", { toolset: "staking" })).toMatch(/^FORBIDDEN: .*PURSER_TOOLSETS/);
    expect(await stakingOf(purser)).toEqual([]);
  });

  test("a toolset that is switched off, which it does not offer", async () => {
    const purser = await startPurser(UNLOCKED);
    setSwitches(purser.env, Object.fromEntries([...READING, ...SIGNING].map((name) => [name, false])));
    expect(await offered(purser)).not.toContain("staking");
    expect(await purser.refusal("enable_toolset", { toolset: "staking" })).toContain("the owner switched it off");
  });

  test("read-only mode", async () => {
    const purser = await startPurser({ ...UNLOCKED, PURSER_READ_ONLY: "true" });
    writeFileSync(join(purser.home, "enabled-tools.json"), JSON.stringify({ version: 1, tools: SIGNING }));
    const { enabled, warnings, operationId } = await purser.call("enable_toolset", { toolset: "staking" });
    expect([enabled, warnings, operationId]).toEqual([READING, [expect.stringContaining("read-only")], undefined]);
    expect(await stakingOf(purser)).toEqual(READING);
  });

  test("a token's scope", async () => {
    const issuer = await startIssuer();
    const server = await createServer({ env: testEnv({ ...UNLOCKED, ...issuer.settings }) });
    const [{ url }, token] = [await server.serveHttp({ port: 0 }), await issuer.token({ scope: "purser:read" })];
    const reader = await connectClient({ era: 2025, via: "http" }, {}, { url, token });
    onTestFinished(() => reader.client.close().then(() => server.close()));
    const { enabled, warnings } = await reader.call("enable_toolset", { toolset: "staking" });
    expect([enabled, warnings]).toEqual([READING, [expect.stringContaining("purser:spend")]]);
    expect(await stakingOf(reader)).toEqual(READING);
    expect((await server.call("get_operations")).structuredContent.operations).toEqual([]);
    expect(server.listTools().map(({ name }) => name)).not.toContain(SIGNING[0]);
  });
});

test("a file that cannot be read turns nothing on, and one that cannot be written stops nothing", async () => {
  const env = testEnv(UNLOCKED);
  mkdirSync(join(env.PURSER_HOME, "enabled-tools.json"));
  const purser = await spawnPurser(env);
  expect(await namesOf(purser)).not.toContain("check_payment");
  await purser.call("enable_toolset", { toolset: "solana-pay" });
  expect(await namesOf(purser)).toContain("check_payment");
});

test.each(CONNECTIONS)("a $era client on $via is told of a loaded toolset, and of a switch", async (connection) => {
  const env = testEnv(UNLOCKED);
  const server = connection.via === "http" ? await createServer({ env }) : undefined;
  const url = (await server?.serveHttp({ port: 0 }))?.url;
  const purser = await connectClient(connection, env, { url });
  onTestFinished(() => purser.client.close().then(() => server?.close()));
  const told = vi.fn();
  const isModern = connection.era === "2026";
  purser.client.setNotificationHandler(
    isModern ? "notifications/tools/list_changed" : ToolListChangedNotificationSchema,
    told,
  );
  if (isModern) await purser.client.listen({ toolsListChanged: true });
  // A 2025 client opens its stream in the background, and misses what comes before that.
  let isOn = true;
  await vi.waitFor(async () => {
    isOn = !isOn;
    setSwitches(env, { swap: isOn });
    await toolsOf(purser);
    expect(told).toHaveBeenCalled();
  }, EVENTUALLY);

  for (const [change, isDone] of [
    [() => purser.call("enable_toolset", { toolset: "solana-pay" }), (names) => names.includes("check_payment")],
    [() => setSwitches(env, { transfer: false }), (names) => !names.includes("transfer")],
  ]) {
    told.mockClear();
    await change();
    await vi.waitFor(() => expect(told).toHaveBeenCalled(), EVENTUALLY);
    expect(isDone(await namesOf(purser))).toBe(true);
  }
});
