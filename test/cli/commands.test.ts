import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { poolPage, tradePage } from "../market/stand-in.ts";
import { runCommand } from "../support/clients.ts";
import { HAS_TERMINAL, runInTerminal } from "../support/desktop.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { OFFLINE, tempFolder, testEnv } from "../support/purser.ts";

test("--version and --help answer even when the settings are bad", async () => {
  const env = testEnv({ SOLANA_NETWORK: "moon" });
  expect((await runCommand(["--version"], env)).stdout.trim()).toBe(JSON.parse(readFileSync("package.json")).version);
  const { code, stdout } = await runCommand(["--help"], env);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/http.*demo.*tools.*call.*sandbox/s)]);
});

test.each([
  [["tols"], {}, /unknown command.*tools/s],
  [["http", "--port", "80a"], {}, /0 to 65535/],
  [["sandbox", "advance-epoch", "0"], {}, /whole number/],
  [["call", "nothing"], {}, /^NOT_FOUND: .*purser tools/],
  [["call", "Get-Balance"], {}, /^NOT_FOUND: .*Did you mean get_balance\?/],
  [["tools", "airdrop"], {}, /^NOT_FOUND: .*Did you mean request_airdrop\?/],
  [["call", "get_balance", "--token", "SOL"], {}, /unknown option.*Example: purser call get_balance '/s],
  [["install"], {}, /missing required argument.*claude-desktop, cursor/s],
  [["call", "list_stakes"], { PURSER_TOOLSETS: "default" }, /is off: .*add staking to PURSER_TOOLSETS\.\n$/],
  [["call", "get_balance", "{owner: me}"], {}, /^INVALID_INPUT: .*JSON object/],
  [["call", "get_balance", "[]"], {}, /^INVALID_INPUT: .*JSON object/],
  [["call", "get_balance", '{"tokn": "SOL"}'], {}, /^INVALID_INPUT: .*owner\?, token\?/],
  [[], { SOLANA_NETWORK: "moon" }, /^INVALID_SETTING: SOLANA_NETWORK has an unknown value. Use one of: .*\n$/],
  [[], { SOLANA_PRIVATE_KEY: "not-a-key-0" }, /^INVALID_SETTING: SOLANA_PRIVATE_KEY is not a secret key. Give .*\n$/],
])("purser %j with %j fails with the remedy", async (args, settings, message) => {
  expect(await runCommand(args, testEnv(settings))).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("tools shows what is on, and with --all what is off", async () => {
  const env = testEnv({ PURSER_TOOLSETS: "get_balance" });
  expect((await runCommand(["tools"], env)).stdout).toMatch(
    /^wallet\n {2}get_balance\(owner\?, token\?, network\?\)\n.*\n\n\d+ more/,
  );
  expect((await runCommand(["tools", "--all"], env)).stdout).toMatch(/transfer\(to, amount, .*\) \(off\)/);
  expect(JSON.parse((await runCommand(["tools", "--json"], env)).stdout)).toMatchObject([{ name: "get_balance" }]);
});

test("tools with a name describes that tool's arguments, even when it is off", async () => {
  const { stdout } = await runCommand(["tools", "get_trending_pools"], testEnv({ PURSER_TOOLSETS: "wallet" }));
  expect(stdout).toMatch(
    /^market\n {2}get_trending_pools.*\(off\)\n.*\n {4}duration: .*One of: 5m, .*\n.*Default: 10\n$/,
  );
});

test.runIf(HAS_TERMINAL)("with no command, it tells a person at a terminal what it waits for", async () => {
  await runInTerminal(testEnv(), []).shows("purser --help");
  expect(await runCommand([])).toEqual({ code: 0, stdout: "", stderr: "" });
});

test("the working directory's .env is read only when it is named", async () => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, ".env"), "SOLANA_NETWORK=moon");
  expect((await runCommand([], testEnv(), { cwd })).code).toBe(0);
  for (const args of [["--dotenv", ".env"], ["--dotenv=.env"], ["tools", "--dotenv", ".env"]])
    expect((await runCommand(args, testEnv(), { cwd })).stderr).toContain("SOLANA_NETWORK");
});

test("call pays once across processes, and the sandbox keeps it until a reset", async () => {
  const node = await openNode("sandbox");
  const env = testEnv(node.settings());
  const to = newAddress();
  const json = JSON.stringify({ to, amount: "1.005" });
  const first = JSON.parse((await runCommand(["call", "transfer", json], env)).stdout);
  const second = await runCommand(["call", "transfer", "-", "--text"], env, { stdin: json });
  expect(second.stdout).toContain(`signature: ${first.signature}\nduplicate: true`);
  expect(await node.lamports(to)).toBe(1_005_000_000n);

  const { epoch } = await node.rpc("getEpochInfo");
  await runCommand(["sandbox", "advance-epoch"], env);
  await runCommand(["sandbox", "advance-epoch", "2"], env);
  expect((await node.rpc("getEpochInfo")).epoch).toBe(epoch + 3n);

  expect((await runCommand(["sandbox", "reset"], env)).code).toBe(0);
  expect(await node.lamports(to)).toBe(0n);
  const third = JSON.parse((await runCommand(["call", "transfer", json], env)).stdout);
  expect([third.status, third.duplicate]).toEqual(["confirmed", undefined]);
  expect(await node.lamports(to)).toBe(1_005_000_000n);
});

describe("demo", () => {
  test("offline, it pays on a sandbox of its own, says that market data is unreachable, and exits 0", async () => {
    const env = testEnv({ SOLANA_NETWORK: "mainnet", RPC_URL: OFFLINE, PURSER_READ_ONLY: "true" });
    const { code, stdout, stderr } = await runCommand(["demo"], env);
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout.match(/status: confirmed/g)).toHaveLength(4);
    expect(stdout).toMatch(/amount: 250.5.*Market data is unreachable/s);
    expect(stdout).not.toContain("network: mainnet");
    expect(readdirSync(env.PURSER_HOME)).toEqual([".env"]);
  });

  test("it shows the market's own pools and trades", async () => {
    const url = await serveLoopback((request, response) =>
      response.end(JSON.stringify(request.url.includes("/trades") ? tradePage() : poolPage())),
    );
    const { stdout } = await runCommand(["demo"], testEnv({ GECKOTERMINAL_BASE_URL: url }));
    expect(stdout).toMatch(/MOONCAT0.*trades 300/s);
  });
});
