import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { getMcpConfigForManifest, unpackExtension, validateManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { catalogue } from "../../src/actions/catalogue.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { atEnd, OFFLINE, tempFolder, testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { dotenvText, newUser, writeDeep } from "../support/user.ts";

const HAS_SQLITE = !!process.getBuiltinModule("node:sqlite");
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { version } = readJson("package.json");
const RELEASE = `https://github.com/owner/repo/releases/download/v${version}/purser-${version}.mcpb`;

const out = tempFolder();
const bundle = join(out, `purser-${version}.mcpb`);
const unpacked = join(tempFolder(), "Claude Extensions", "purser");
let manifest;

beforeAll(async () => {
  execFileSync(process.execPath, ["scripts/bundle.js", "--out", out, "--url", RELEASE]);
  expect(await unpackExtension({ mcpbPath: bundle, outputDir: unpacked, silent: true })).toBe(true);
  manifest = readJson(join(unpacked, "manifest.json"));
  // The environment must stay bare, so this is where the services are kept on loopback.
  const { PURSER_HOME: _home, PURSER_TOOLSETS: _toolsets, ...offline } = testEnv();
  writeFileSync(join(unpacked, ".env"), dotenvText(offline));
});

/** The manifest's own command, from /, for a new user. Fields not in `form` stay `${user_config.x}`. */
async function launchWith(form) {
  const { command, args, env } = await getMcpConfigForManifest({
    manifest,
    extensionPath: unpacked,
    systemDirs: {},
    userConfig: form,
    pathSeparator: "/",
  });
  return { command, args, cwd: "/", env: { ...newUser(), PATH: dirname(process.execPath), ...env } };
}

async function connect(launch) {
  const transport = new StdioClientTransport({ ...launch, stderr: "pipe" });
  let stderr = "";
  transport.stderr.on("data", (bytes) => {
    stderr += bytes;
  });
  const client = new Client({ name: "test", version: "0" });
  atEnd(() => client.close());
  await client.connect(transport);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    return result.structuredContent ?? result.content[0].text;
  };
  return { names, call, stderr: () => stderr };
}

const runToEnd = ({ command, args, ...options }, nodeFlags = []) =>
  spawnSync(command, [...nodeFlags, ...args], { ...options, encoding: "utf8" });

test("it holds only text: no native addon, and no installed package", async ({ annotate }) => {
  const files = readdirSync(unpacked, { recursive: true }).filter((file) => statSync(join(unpacked, file)).isFile());
  expect(files).toContain(manifest.server.entry_point);
  expect(files.filter((file) => extname(file) === ".node" || file.includes("node_modules"))).toEqual([]);
  expect(files.filter((file) => readFileSync(join(unpacked, file)).subarray(0, 64).includes(0))).toEqual([]);
  await annotate(`${(statSync(bundle).size / 1e6).toFixed(1)} MB`);
});

test("the manifest is valid, lists the catalogue, hides secrets and never takes the host's word", () => {
  expect(validateManifest(join(unpacked, "manifest.json"))).toBe(true);
  expect(manifest.tools.map(({ name }) => name)).toEqual(catalogue.map(({ name }) => name));
  const sensitive = Object.keys(manifest.user_config).filter((name) => manifest.user_config[name].sensitive);
  expect(sensitive).toEqual(Object.keys(manifest.user_config).filter((name) => /_key$|_url$/.test(name)));
  expect(sensitive).toContain("solana_private_key");
  expect(manifest.server.mcp_config.env.PURSER_APPROVAL).toBe("page");
});

test("server.json names no package until there is a release, and then the bundle by its hash", () => {
  const unreleased = readJson("server.json");
  expect([unreleased.version, unreleased.description.length <= 100]).toEqual([version, true]);
  expect((unreleased.packages ?? []).filter(({ registryType }) => registryType !== "mcpb")).toEqual([]);
  const fileSha256 = createHash("sha256").update(readFileSync(bundle)).digest("hex");
  expect(readJson(join(out, "server.json"))).toMatchObject({
    name: "io.github.owner/purser",
    packages: [{ registryType: "mcpb", identifier: RELEASE, fileSha256, transport: { type: "stdio" } }],
  });
});

test("on a Node without node:sqlite, it says so and stops", async () => {
  const { status, stdout, stderr } = runToEnd(await launchWith({}), HAS_SQLITE ? ["--no-experimental-sqlite"] : []);
  expect([status, stdout, stderr]).toEqual([1, "", expect.stringMatching(/^UNSUPPORTED: .*node:sqlite.*22\.13/)]);
});

describe.runIf(HAS_SQLITE)("on a Node with node:sqlite", () => {
  test("with the form unfilled, it starts on devnet and only reads", async () => {
    const launch = await launchWith({});
    expect(launch.env.SOLANA_PRIVATE_KEY).toBe(`\${user_config.solana_private_key}`);
    const { names, stderr } = await connect(launch);
    expect([names.includes("get_balance"), names.includes("transfer")]).toEqual([true, false]);
    await expect.poll(stderr).toContain("Using devnet");
  });

  test("asked for the sandbox, it says that it has none", async () => {
    const { status, stderr } = runToEnd(await launchWith({ solana_network: "Sandbox" }));
    expect([status, stderr]).toEqual([1, expect.stringContaining("has no sandbox")]);
  });

  test("the form's switch, left off, does not lift the read-only mode set in .env", async () => {
    const key = base58.encode(Keypair.generate().secretKey);
    const launch = await launchWith({ rpc_url: OFFLINE, solana_private_key: key, purser_read_only: false });
    expect((await connect(launch)).names).toContain("transfer");
    const PURSER_HOME = dirname(writeDeep(join(tempFolder(), ".env"), "PURSER_READ_ONLY=true"));
    expect((await connect({ ...launch, env: { ...launch.env, PURSER_HOME } })).names).not.toContain("transfer");
  });

  async function startOn(cluster) {
    const node = await openNode(NODES.at(-1));
    const launch = await launchWith({
      solana_network: cluster,
      rpc_url: (await startRelay(node, { cluster })).url,
      solana_private_key: base58.encode(node.newWallet().secretKey),
    });
    return { node, launch, payment: { to: newAddress(), amount: "1.005" }, ...(await connect(launch)) };
  }

  test("on devnet it pays, and pays once across a second copy", async () => {
    const { node, launch, payment, call } = await startOn("devnet");
    const first = await call("transfer", payment);
    expect(first).toMatchObject({ status: "confirmed", network: "devnet" });
    const second = await (await connect(launch)).call("transfer", payment);
    expect(second).toMatchObject({ signature: first.signature, duplicate: true });
    expect(await node.lamports(payment.to)).toBe(1_005_000_000n);
  });

  test("on mainnet it pays only once the owner has approved", async () => {
    const { node, launch, payment, call } = await startOn("mainnet");
    const asked = await call("transfer", payment);
    expect(asked).toMatchObject({ status: "needs_approval", network: "mainnet" });
    expect(await node.lamports(payment.to)).toBe(0n);
    const journal = readdirSync(launch.env.HOME, { recursive: true }).find((file) => file.endsWith("journal.db"));
    await decideAsOwner({ env: { PURSER_HOME: dirname(join(launch.env.HOME, journal)) } }, asked.operationId);
    expect(await call("transfer", payment)).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(payment.to)).toBe(1_005_000_000n);
  });
});
