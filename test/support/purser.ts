import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { afterAll, expect } from "vitest";
import { catalogue } from "../../src/actions/catalogue.ts";
import { loadConfiguration } from "../../src/core/settings.ts";
import { openPurser } from "../../src/mcp/purser.ts";

export const SERVER = resolve("dist/server.js");

/** Stands for an unreachable service: a loopback port of our own that drops every connection. */
const dropper = createServer((socket) => socket.destroy()).unref();
await new Promise((resolve) => dropper.listen(0, "127.0.0.1", resolve));
export const OFFLINE = `http://127.0.0.1:${dropper.address().port}`;

const cleanups = [];

/** Ends every server and node that the file has started so far. */
export async function endAll() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}
afterAll(endAll);

/** Runs when the test file ends, last in first out. */
export const atEnd = (cleanup) => cleanups.push(cleanup);

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "purser-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A home folder of its own, for a server that must not share the node's. */
export function newHome() {
  const home = tempFolder();
  writeFileSync(join(home, ".env"), "");
  return home;
}

/** Settings under which nothing leaves the machine and no developer's .env is read. */
export function testEnv(env = {}) {
  const home = env.PURSER_HOME ?? newHome();
  const services = ["COINGECKO", "GECKOTERMINAL", "JUPITER", "RUGCHECK", "DEXSCREENER"];
  const baseUrls = Object.fromEntries(services.map((name) => [`${name}_BASE_URL`, OFFLINE]));
  return {
    ...baseUrls,
    MAINNET_RPC_URL: OFFLINE,
    DEVNET_RPC_URL: OFFLINE,
    TESTNET_RPC_URL: OFFLINE,
    PURSER_TOOLSETS: "all",
    PURSER_OPEN_BROWSER: "false",
    ...env,
    PURSER_HOME: home,
  };
}

async function connect(transport, env, { capabilities = {}, prepare } = {}) {
  const client = new Client({ name: "test", version: "0" }, { capabilities });
  prepare?.(client);
  await client.connect(transport);
  // Listing makes the client check every result against its output schema.
  await client.listTools();
  const raw = (name, args = {}, options) => client.callTool({ name, arguments: args }, undefined, options);
  return {
    client,
    env,
    home: env.PURSER_HOME,
    raw,
    /** The structured result, whatever its status. Throws the text of any other error. */
    async call(name, args, options) {
      const result = await raw(name, args, options);
      if (!result.structuredContent) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    /** The text of a call that must be refused. */
    async refusal(name, args) {
      const result = await raw(name, args);
      expect(result, result.content[0].text).toMatchObject({ isError: true });
      expect(result.structuredContent).toBeUndefined();
      return result.content[0].text;
    },
    text: async (name, args) => (await raw(name, args)).content[0].text,
    setPolicy: (policy) => writeFileSync(join(env.PURSER_HOME, "policy.json"), JSON.stringify(policy)),
  };
}

/** A real MCP client on a server in this process. */
export async function startPurser(settings = {}, options = {}) {
  const env = testEnv(settings);
  const purser = await openPurser(loadConfiguration({ env }), options.extensions, { isServer: true });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await purser.mcpServer().connect(far);
  const connected = await connect(near, env, options);
  const close = () => connected.client.close().then(() => purser.close());
  atEnd(close);
  return { ...connected, close };
}

/** A real MCP client on the built server, over stdio. */
export async function spawnPurser(settings = {}, options = {}) {
  const env = testEnv(settings);
  const args = [...(options.nodeArgs ?? []), SERVER];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "pipe" });
  let stderr = "";
  transport.stderr.on("data", (bytes) => {
    stderr += bytes;
  });
  const connected = await connect(transport, env, options);
  const close = () => connected.client.close();
  atEnd(close);
  return { ...connected, close, pid: transport.pid, stderr: () => stderr };
}

/** Runs the named tools' examples in order. `real` maps each stand-in value to the one to use. */
export async function runExamples(purser, names, real = {}) {
  for (const name of names) {
    const { examples } = catalogue.find((action) => action.name === name);
    expect(examples.length).toBeGreaterThan(0);
    for (const { request, input } of examples) {
      const text = Object.entries(real).reduce((json, [from, to]) => json.replaceAll(from, to), JSON.stringify(input));
      const result = await purser.raw(name, JSON.parse(text));
      expect(result.isError, `${request} ${result.content[0].text}`).toBe(false);
    }
  }
}
