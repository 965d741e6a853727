import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { describe, expect, test } from "vitest";
import { choose } from "../../src/cli/setup/choices.ts";
import { dotenvWith, saveDotenv } from "../../src/cli/setup/dotenv-file.ts";
import { fromFlags } from "../../src/cli/setup/question.ts";
import { loadConfiguration } from "../../src/core/settings.ts";
import { runCommand } from "../support/clients.ts";
import { HAS_TERMINAL, runInTerminal } from "../support/desktop.ts";
import { openNode } from "../support/nodes.ts";
import { OFFLINE, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { userWithHome, writeDeep } from "../support/user.ts";

const read = (...parts) => readFileSync(join(...parts), "utf8");

test.runIf(HAS_TERMINAL)("its questions lead to mainnet, with a wallet, limits and a checked host", async () => {
  const mainnet = await startRelay(await openNode("sandbox"), { cluster: "mainnet" });
  const { home, dotenv, shell } = userWithHome();
  writeDeep(join(shell.HOME, ".codex", "history"), "");
  const passphrase = writeDeep(join(shell.HOME, "My Passphrase"), "a long enough passphrase");
  const terminal = runInTerminal(shell, ["setup", "--passphrase-file", passphrase]);
  for (const [question, answer] of [
    ["(found: codex) [codex]: ", ""],
    ["[sandbox]: ", "moon"],
    ["testnet, mainnet.\r\nNetwork", "Mainnet"],
    ["endpoint", `${mainnet.url}/?key=AbCdEfGh12345678`],
    ["[main]: ", ""],
    ["[200]: ", "$1,000.50"],
    ["[50]: ", ""],
  ]) {
    await terminal.shows(question);
    terminal.type(`${answer}\n`);
  }
  expect(await terminal.ended, terminal.screen()).toBe(0);
  expect(terminal.screen()).toMatch(
    /Codex has an entry.*stored wallet "main".*network is mainnet.*in dollars.*tools in/s,
  );
  expect(parse(read(dotenv))).toMatchObject({ SOLANA_NETWORK: "mainnet", RPC_URL: expect.stringContaining("AbCd") });
  expect(JSON.parse(read(home, "policy.json"))).toEqual({ limits: { USD: { perOperation: "50", perDay: "1000.5" } } });
  expect(read(shell.HOME, ".codex", "config.toml")).not.toContain("AbCd");
});

test("with no terminal it needs a flag, and a bad answer leaves everything as it was", async () => {
  const { home, shell } = userWithHome();
  expect((await runCommand(["setup"], shell)).stderr).toContain("--yes");
  const flags = ["--host", "cursor", "--network", "mainnet", "--rpc-url", OFFLINE, "--per-day", "2 SOL"];
  expect(await runCommand(["setup", ...flags], shell)).toMatchObject({ code: 1, stdout: "" });
  expect([readdirSync(home), read(home, ".env").includes("mainnet")]).toEqual([[".env"], false]);
  expect(existsSync(join(shell.HOME, ".cursor"))).toBe(false);
});

test.runIf(process.platform === "linux")("with no keychain for the wallet, the network stays as it was", async () => {
  const { dotenv, shell } = userWithHome();
  const before = read(dotenv);
  const noBus = { ...shell, DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(tempFolder(), "none")}` };
  const { code, stderr } = await runCommand(["setup", "--network", "mainnet", "--rpc-url", OFFLINE], noBus);
  expect([code, read(dotenv)]).toEqual([1, before]);
  expect(stderr).toContain("--passphrase-file");
});

describe("what flags choose", () => {
  function chosen(options, { settings, policy, hasSandbox = true } = {}) {
    const { home, shell } = userWithHome(settings);
    if (policy) writeDeep(join(home, "policy.json"), JSON.stringify(policy));
    return choose(fromFlags, { host: ["none"], ...options }, loadConfiguration({ env: shell }), hasSandbox);
  }

  test("the sandbox needs nothing, and without one it is devnet and a new wallet", async () => {
    expect(await chosen({})).toEqual({ hosts: [], settings: {} });
    const elsewhere = await chosen({}, { hasSandbox: false });
    expect(elsewhere).toMatchObject({ settings: { SOLANA_NETWORK: "devnet" }, wallet: "main" });
    await expect(chosen({ network: "sandbox" }, { hasSandbox: false })).rejects.toThrow("does not run");
  });

  test("a key and an endpoint are kept, until the network changes", async () => {
    const settings = { RPC_URL: OFFLINE, SOLANA_KEYPAIR_PATH: "/key.json" };
    expect(await chosen({}, { settings })).toEqual({ hosts: [], settings: {} });
    expect((await chosen({ network: "devnet" }, { settings })).settings.RPC_URL).toBe("");
    await expect(chosen({ rpcUrl: OFFLINE })).rejects.toThrow("takes no --rpc-url");
  });

  test("limits come only by name, and never replace a policy", async () => {
    expect((await chosen({ network: "mainnet", yes: true })).limits).toBeUndefined();
    expect((await chosen({ network: "mainnet", perDay: "20" })).limits).toEqual({ perDay: "20" });
    const policy = { limits: { USD: { perDay: 20 } } };
    expect((await chosen({ perDay: "20.00" }, { policy })).limits).toBeUndefined();
    await expect(chosen({ perDay: "21" }, { policy })).rejects.toThrow("has other limits");
  });
});

describe(".env", () => {
  const path = join(tempFolder(), ".env");
  const edited = (before, changes) => dotenvWith(writeDeep(path, before), changes);

  test.each([
    ["# Mine\r\nA=\r\nB=2", { A: "1" }, "# Mine\r\nA=1\r\nB=2"],
    ["export A = 'old' # why\r\nB=2", { A: "x#y" }, "# export A = 'old' # why\r\nB=2\r\nA='x#y'\r\n"],
    ["A=1\nAB=2\nA=3\n", { A: "" }, "# A=1\nAB=2\n# A=3\n"],
    ["A=1\n", { A: "1", B: "" }, undefined],
  ])("%j with %j", (before, changes, after) => expect(edited(before, changes)).toBe(after));

  test("an edit that would touch another value is refused", () =>
    expect(() => edited('B="one\nA=two\n"\n', { A: "1" })).toThrow("cannot be edited safely"));

  test.skipIf(process.platform === "win32")("a new one is private", () => {
    const fresh = join(tempFolder(), "home", ".env");
    saveDotenv(fresh, "A=1\n");
    expect([read(fresh), statSync(fresh).mode & 0o777]).toEqual(["A=1\n", 0o600]);
  });
});
