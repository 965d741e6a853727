import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { runCommand } from "../support/clients.ts";
import { serveLoopback } from "../support/loopback.ts";
import { openNode } from "../support/nodes.ts";
import { OFFLINE, SERVER, tempFolder, testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { dotenvText, newUser, writeDeep } from "../support/user.ts";

/** A user whose settings are all in .env, where a server with a bare environment finds them too. */
function userWith(settings = {}) {
  const { PURSER_HOME: home, ...variables } = testEnv(settings);
  writeFileSync(join(home, ".env"), dotenvText(variables));
  const env = { ...newUser(), PURSER_HOME: home };
  async function doctor(args = [], shell = {}) {
    const { code, stdout, stderr } = await runCommand(["doctor", ...args], { ...env, ...shell });
    const failures = [...stdout.matchAll(/^fail +(\w+) .*\n +Fix: \S/gm)].map(([, subject]) => subject);
    expect(code, stdout + stderr).toBe(failures.length > 0 ? 1 : 0);
    return { failures, text: stdout + stderr };
  }
  return { home, env, doctor };
}

let node;
let devnet;
beforeAll(async () => {
  node = await openNode("sandbox");
  devnet = await startRelay(node, { cluster: "devnet" });
});

test("with nothing set, all is well, and unreachable services are only warnings", async () => {
  const { failures, text } = await userWith().doctor();
  expect(failures).toEqual([]);
  for (const subject of ["settings", "key", "tools", "cluster", "funds", "policy", "journal", "start"])
    expect(text).toMatch(new RegExp(`^ok +${subject} `, "m"));
  expect(text).toMatch(/warn +services +Jupiter could not be reached.*0 failures, 5 warnings/s);
});

test("a sound set-up has no warning, and shows the address and no secret", async () => {
  const wallet = node.newWallet();
  const replies = { token_price: { data: { attributes: { token_prices: {} } } }, boosts: [], report: { risks: [] } };
  const market = await serveLoopback(({ url }, response) =>
    response.end(JSON.stringify(Object.entries(replies).find(([piece]) => url.includes(piece))?.[1] ?? {})),
  );
  const services = ["COINGECKO", "JUPITER", "RUGCHECK", "DEXSCREENER"].map((name) => [`${name}_BASE_URL`, market]);
  const secrets = [base58.encode(wallet.secretKey), "CG-demo-secret", "rpc-secret-1"];
  const { home, doctor } = userWith({
    ...Object.fromEntries(services),
    SOLANA_PRIVATE_KEY: secrets[0],
    COINGECKO_DEMO_API_KEY: secrets[1],
    RPC_URL: `${devnet.url}/?api-key=${secrets[2]}`,
    MAINNET_RPC_URL: (await startRelay(node, { cluster: "mainnet" })).url,
  });
  writeFileSync(join(home, "policy.json"), '{ "limits": { "SOL": { "perDay": "2" } } }');
  const { text } = await doctor();
  expect(text).toMatch(new RegExp(`${wallet.publicKey}.*devnet.*100 SOL.*takes the key.*0 failures, 0 warnings`, "s"));
  for (const secret of secrets) expect(text).not.toContain(secret);
  expect(devnet.count("sendTransaction")).toBe(0);
});

test("a limit with no perDay is warned of", async () => {
  const { doctor, home } = userWith();
  writeFileSync(join(home, "policy.json"), '{ "limits": { "SOL": { "perOperation": "2" } } }');
  expect((await doctor()).text).toMatch(/^warn +policy .*no perDay for SOL/m);
});

test("a bad setting is named, and its value is not", async () => {
  const { failures, text } = await userWith({ SOLANA_NETWORK: "pasted-secret" }).doctor();
  expect(failures).toEqual(["settings"]);
  expect(text).toMatch(/SOLANA_NETWORK has an unknown value.*Fix: Use one of/s);
  expect(text).not.toContain("pasted-secret");
});

test("several faults are each reported in one run", async () => {
  const key = base58.encode(Keypair.generate().secretKey).slice(0, -4);
  const refuser = await serveLoopback((_request, response) => response.writeHead(401).end("{}"));
  const { home, doctor } = userWith({
    SOLANA_PRIVATE_KEY: key,
    PURSER_TOOLSETS: "walet",
    SOLANA_NETWORK: "mainnet",
    RPC_URL: devnet.url,
    JUPITER_BASE_URL: refuser,
    JUPITER_API_KEY: "jupiter-secret",
    GECKOTERMINAL_BASE_URL: refuser,
  });
  writeFileSync(join(home, "policy.json"), '{\n "limts": {} }');
  writeFileSync(join(home, "journal.db"), "not a database, but long enough to be read as one");
  const { failures, text } = await doctor();
  expect(failures).toEqual(["key", "tools", "cluster", "policy", "journal", "services", "start"]);
  expect(text).toMatch(/genesis hash says devnet.*limts.*does not accept the key in JUPITER_API_KEY/s);
  for (const secret of [key, "jupiter-secret"]) expect(text).not.toContain(secret);
});

test("a node that is down fails", async () => {
  const { failures, text } = await userWith({ RPC_URL: `${OFFLINE}/token-1234567890` }).doctor();
  expect(failures).toEqual(["cluster"]);
  expect(text).not.toContain("token-1234567890");
});

test("a dead spare endpoint, an empty wallet, a shared key file and a shell's setting are warnings", async () => {
  const file = writeDeep(join(tempFolder(), "id.json"), JSON.stringify([...Keypair.generate().secretKey]));
  chmodSync(file, 0o644);
  const { doctor } = userWith({ RPC_URL: `${devnet.url},${OFFLINE}`, SOLANA_KEYPAIR_PATH: file });
  const { failures, text } = await doctor([], { PURSER_READ_ONLY: "true" });
  expect(failures).toEqual([]);
  expect(text).toMatch(/this shell's PURSER_READ_ONLY.*chmod 600.*Endpoint 2 of RPC_URL.*no SOL for fees/s);
});

test("a near miss of a setting's name fails, with the right name", async () => {
  const { failures, text } = await userWith({ PURSER_READONLY: "true" }).doctor();
  expect([failures, text]).toEqual([["settings"], expect.stringContaining("rename it to PURSER_READ_ONLY")]);
});

describe("for a host", () => {
  const withEntry = ({ env }, purser) =>
    writeDeep(join(env.HOME, ".cursor", "mcp.json"), JSON.stringify({ mcpServers: { purser } }));

  test("it fails before install, and passes after", async () => {
    const { env, doctor } = userWith();
    expect((await doctor(["claude-desktop"])).text).toContain("Fix: Run purser install claude-desktop");
    await runCommand(["install", "claude-desktop"], env);
    const { failures, text } = await doctor(["claude-desktop"]);
    expect(failures).toEqual([]);
    expect(text).toMatch(/^ok +start /m);
  });

  test.each(["utf8", "utf16le"])("a config in %s with a byte-order mark fails until install", async (encoding) => {
    const { env, doctor } = userWith();
    const host = ["claude-desktop", "--config", join(tempFolder(), "config.json")];
    await runCommand(["install", ...host], env);
    const plain = readFileSync(host[2], "utf8");
    writeFileSync(host[2], `\ufeff${plain}`, encoding);
    expect(await doctor(host)).toEqual({ failures: ["host"], text: expect.stringContaining("byte-order mark") });
    expect((await runCommand(["install", ...host], env)).stdout).toContain("byte-order mark");
    expect(readFileSync(host[2], "utf8")).toBe(plain);
  });

  test("it takes the entry's settings, and not the shell's", async () => {
    const user = userWith();
    const env = { PURSER_HOME: user.home, RPC_URL: devnet.url, PURSER_TOOLSETS: "get_balance,get_wallet" };
    withEntry(user, { command: process.execPath, args: [SERVER], env });
    expect((await user.doctor(["cursor"], { SOLANA_NETWORK: "moon" })).text).toMatch(/is devnet.*listed 2 tools/s);
  });

  test.each([
    ["a Node that is gone", () => ({ command: join(tempFolder(), "node"), args: [SERVER] }), /command does not exist/],
    ["a server that is gone", () => ({ args: [join(tempFolder(), "server.js")] }), /Cannot find module/],
    ["noise on stdout", () => ({ args: ["--import", "data:text/javascript,console.log('hi')", SERVER] }), /stdout/],
  ])("%s fails the start", async (_name, entry, message) => {
    const user = userWith();
    withEntry(user, { command: process.execPath, env: { PURSER_HOME: user.home }, ...entry() });
    const { failures, text } = await user.doctor(["cursor"]);
    expect([failures, text]).toEqual([["start"], expect.stringMatching(message)]);
  });

  test("an entry that would fetch a package by name is not started", async () => {
    const user = userWith();
    withEntry(user, { command: join(tempFolder(), "npx"), args: ["a-package"], env: { PURSER_HOME: user.home } });
    const { failures, text } = await user.doctor(["cursor"]);
    expect([failures, text]).toEqual([["host"], expect.stringContaining("not on npm")]);
  });
});
