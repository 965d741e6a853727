import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { loadedWith } from "../../scripts/tiers.js";
import { defineRead } from "../../src/actions/define.ts";
import { builtInListings } from "../../src/mcp/built-in.ts";
import { runCommand } from "../support/clients.ts";
import { newAddress } from "../support/nodes.ts";
import { OFFLINE, SERVER, spawnPurser, startPurser, tempFolder, testEnv } from "../support/purser.ts";

const toolsOf = async (settings) => (await (await startPurser(settings)).client.listTools()).tools;
const namesOf = async (settings) => (await toolsOf(settings)).map(({ name }) => name);

test("the built server lists what the catalogue holds, and gives instructions", async () => {
  const { client, stderr } = await spawnPurser();
  expect((await client.listTools()).tools).toEqual(builtInListings.map(({ tool }) => tool));
  expect(client.getInstructions()).toContain("do not pay again");
  expect(stderr()).toBe("");
});

test("serving the list of tools loads neither their code nor the Solana packages", () => {
  const chunks = JSON.parse(readFileSync(join(dirname(SERVER), "../.cache/chunks.json"), "utf8"));
  const stdio = Object.keys(chunks).find((file) => file.startsWith("dist/stdio-"));
  const loaded = loadedWith(chunks, "dist/server.js", stdio);
  const sources = [...loaded].flatMap((file) => Object.keys(chunks[file].inputs));
  expect(sources).toContain("src/mcp/purser.ts");
  expect(
    sources.filter((path) => /src\/(runtime|tools)|node_modules\/(@solana|axios|pino|commander)/.test(path)),
  ).toEqual([]);
});

test("it exits when stdin closes, and a plugin can neither hold it nor write to stdout", async () => {
  const plugin = join(tempFolder(), "noisy.mjs");
  writeFileSync(plugin, 'console.log("noise"); setInterval(() => {}, 1000); export default () => ({});');
  const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`;
  const { code, stdout, stderr } = await runCommand([], testEnv({ PURSER_PLUGINS: plugin }), { stdin });
  expect([code, JSON.parse(stdout), stderr]).toEqual([0, { jsonrpc: "2.0", id: 1, result: {} }, "noise\n"]);
});

test("cancelling a call reaches its handler", async () => {
  let signal;
  const face = { name: "wait", title: "Wait", description: "Waits.", toolset: "extras", input: {}, output: {} };
  const run = (_input, context) => {
    signal = context.signal;
    return new Promise((resolve) => signal.addEventListener("abort", () => resolve({})));
  };
  const purser = await startPurser({}, { extensions: { actions: [defineRead({ ...face, run })] } });
  const controller = new AbortController();
  const call = purser.raw("wait", {}, { signal: controller.signal });
  await vi.waitUntil(() => signal, 30_000);
  controller.abort();
  await expect(call).rejects.toThrow();
  await vi.waitUntil(() => signal.aborted, 30_000);
  expect(signal.reason.code).toBe("CANCELLED");
});

describe("choosing tools", () => {
  test("toolsets and single tools, in any letter case", async () => {
    const names = await namesOf({ PURSER_TOOLSETS: "Market, get_balance" });
    expect(names).toEqual(expect.arrayContaining(["get_balance", "get_trending_pools"]));
    expect(names).not.toContain("transfer");
    await expect(namesOf({ PURSER_TOOLSETS: "walet" })).rejects.toThrow(/"walet"/);
  });

  test.each([
    [{ PURSER_READ_ONLY: "true", PURSER_TOOLSETS: "all,transfer" }, "PURSER_READ_ONLY"],
    [{ SOLANA_NETWORK: "devnet", RPC_URL: OFFLINE }, "SOLANA_PRIVATE_KEY"],
    [{ PURSER_TOOLSETS: "market" }, "add payments to PURSER_TOOLSETS"],
  ])("with %j nothing writes, and a call says why", async (settings, remedy) => {
    expect((await toolsOf(settings)).filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
    expect(await (await startPurser(settings)).refusal("transfer", { to: newAddress(), amount: "1" })).toContain(
      remedy,
    );
  });

  test("a tool that does not exist is a protocol error", async () => {
    await expect((await startPurser()).raw("approve")).rejects.toMatchObject({ code: -32602 });
  });
});

test("every prompt can be had, and names a missing argument", async () => {
  const { client } = await startPurser();
  for (const { name, arguments: wanted } of (await client.listPrompts()).prompts) {
    const given = Object.fromEntries(wanted.map((argument) => [argument.name, "BONK"]));
    const { messages } = await client.getPrompt({ name, arguments: given });
    expect(messages[0].content.text).toContain(wanted.length > 0 ? "BONK" : " ");
  }
  await expect(client.getPrompt({ name: "research_token" })).rejects.toThrow("needs the argument token");
  await expect(client.getPrompt({ name: "nothing" })).rejects.toThrow("research_token");
});

describe("resources", () => {
  test("show the wallet, the policy and recent operations as they are now", async () => {
    const purser = await startPurser();
    const read = async (name) =>
      JSON.parse((await purser.client.readResource({ uri: `purser://${name}` })).contents[0].text);
    purser.setPolicy({ limits: { SOL: { perDay: "5" } } });
    const { signature, changes } = await purser.call("transfer", { to: newAddress(), amount: "1" });
    const payer = changes.find(({ amount }) => amount.startsWith("-"));
    expect(await read("wallet")).toMatchObject({ network: "sandbox", address: payer.owner, canSign: true });
    expect((await read("policy")).limits).toMatchObject([{ perDay: "5", spentToday: payer.amount.slice(1) }]);
    expect((await read("operations")).operations).toMatchObject([{ status: "confirmed", signature }]);
    await expect(read("key")).rejects.toThrow("not found");
  });

  test("are offered only with their tools", async () => {
    const { client } = await startPurser({ PURSER_TOOLSETS: "get_operations" });
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual(["purser://operations"]);
    await expect(client.readResource({ uri: "purser://wallet" })).rejects.toThrow("not found");
  });
});
