import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { HostConfig } from "../../src/cli/install/host-config.ts";
import { findHost } from "../../src/cli/install/hosts.ts";
import { runCommand } from "../support/clients.ts";
import { SERVER, tempFolder } from "../support/purser.ts";
import { newUser, writeDeep } from "../support/user.ts";

const PATHS = { command: process.execPath, args: [SERVER] };
const KEY = base58.encode(Keypair.generate().secretKey);
const read = (path) => readFileSync(path, "utf8");

/** A user whose Cursor has this config. */
function cursorWith(content) {
  const env = newUser();
  const path = writeDeep(join(env.HOME, ".cursor", "mcp.json"), content);
  const install = (...flags) => runCommand(["install", "cursor", ...flags], env);
  const backups = () =>
    readdirSync(dirname(path)).flatMap((name) => (name === "mcp.json" ? [] : join(dirname(path), name)));
  return { env, path, install, backups };
}

describe("where each host keeps its config", () => {
  const pathOf = (name, platform, env = {}, userFolder = "/u") =>
    findHost(name).configPath({ platform, userFolder, env });

  test.each([
    ["claude-desktop", "darwin", {}, "/u/Library/Application Support/Claude/claude_desktop_config.json"],
    ["claude-desktop", "win32", { APPDATA: "/roam" }, "/roam/Claude/claude_desktop_config.json"],
    ["claude-desktop", "linux", {}, "/u/.config/Claude/claude_desktop_config.json"],
    ["vscode", "darwin", { XDG_CONFIG_HOME: "/x" }, "/u/Library/Application Support/Code/User/mcp.json"],
    ["vscode", "win32", {}, "/u/AppData/Roaming/Code/User/mcp.json"],
    ["vscode", "linux", { XDG_CONFIG_HOME: "/x" }, "/x/Code/User/mcp.json"],
    ["Cursor", "win32", {}, "/u/.cursor/mcp.json"],
    ["claude-code", "darwin", {}, "/u/.claude.json"],
    ["claude-code", "linux", { CLAUDE_CONFIG_DIR: "/c" }, "/c/.claude.json"],
    ["codex", "win32", {}, "/u/.codex/config.toml"],
    ["codex", "linux", { CODEX_HOME: "/c" }, "/c/config.toml"],
    ["gemini", "darwin", {}, "/u/.gemini/settings.json"],
    ["gemini", "linux", { GEMINI_CLI_HOME: "/g" }, "/g/.gemini/settings.json"],
    ["opencode", "darwin", {}, "/u/.config/opencode/opencode.json"],
  ])("%s on %s with %j", (name, platform, env, path) => expect(pathOf(name, platform, env)).toBe(join(path)));

  test("a packaged Claude Desktop on Windows reads its own copy first", () => {
    const env = newUser();
    const found = () => pathOf("claude-desktop", "win32", env, env.HOME);
    const inPackage = join(env.LOCALAPPDATA, "Packages", "Claude_abc123");
    const packaged = join(inPackage, "LocalCache/Roaming/Claude/claude_desktop_config.json");
    writeDeep(join(inPackage, "marker"), "");
    expect(found()).toBe(packaged);
    expect(writeDeep(join(env.APPDATA, "Claude/claude_desktop_config.json"), "{}")).toBe(found());
    expect(writeDeep(packaged, "{}")).toBe(found());
  });
});

test.each([
  ["claude-desktop", { mcpServers: { purser: { ...PATHS, env: { PURSER_APPROVAL: "page" } } } }],
  ["cursor", { mcpServers: { purser: { type: "stdio", ...PATHS } } }],
  ["vscode", { servers: { purser: { type: "stdio", ...PATHS } } }],
  ["claude-code", { mcpServers: { purser: { type: "stdio", ...PATHS } } }],
])("%s: a missing config is made, and the shell's keys stay out of it", async (name, expected) => {
  const env = { ...newUser(), SOLANA_PRIVATE_KEY: KEY, JUPITER_API_KEY: "jupiter-secret" };
  const { code, stdout } = await runCommand(["install", name], env);
  const path = findHost(name).configPath({ platform: process.platform, userFolder: env.HOME, env });
  expect([code, JSON.parse(read(path))]).toEqual([0, expected]);
  expect(stdout).toMatch(/will not see this shell's .*SOLANA_PRIVATE_KEY/);
  expect(stdout).not.toContain(KEY);
  expect(stdout).toContain(`purser stands for node "${SERVER}"`);
});

test("other entries, comments, tabs and CRLF stay, the backup is exact, and a second run changes nothing", async () => {
  const head = '// Mine\r\n{\r\n\t"mcpServers": {\r\n';
  const tail =
    '\t\t"notes": { "command": "nötes",  "args": ["a"] }, // why\r\n\t},\r\n\t"big": 12345678901234567890\r\n}';
  const { path, install, backups } = cursorWith(head + tail);
  const { stdout } = await install();
  const written = read(path);
  expect([written.slice(0, head.length), written.slice(-tail.length)]).toEqual([head, tail]);
  expect(written).toContain('\r\n\t\t\t"command"');
  expect(written).not.toMatch(/[^\r]\n/);
  expect(parse(written).mcpServers.purser).toMatchObject(PATHS);
  expect(stdout).toContain(backups()[0]);

  expect((await install()).stdout).toContain("Nothing was changed");
  expect([read(path), ...backups().map(read)]).toEqual([written, head + tail]);
});

test("an earlier entry gets new paths, and keeps its env, its --dotenv and its other fields", async () => {
  const env = `"env": {\n        // savings\n        "SOLANA_PRIVATE_KEY": "${KEY}"\n      }`;
  const old = `"command": "node",\n      "args": ["/old/server.js", "--dotenv=/a.env"],\n      "disabled": true,\n      ${env}`;
  const { path, install } = cursorWith(`{\n  "mcpServers": {\n    "purser": {\n      ${old}\n    }\n  }\n}\n`);
  const { stdout } = await install();
  expect(read(path)).toContain(env);
  expect(parse(read(path)).mcpServers.purser).toEqual({
    type: "stdio",
    command: process.execPath,
    args: [SERVER, "--dotenv", "/a.env"],
    disabled: true,
    env: { SOLANA_PRIVATE_KEY: KEY },
  });
  expect(stdout).toContain("safer in .env");
  expect(stdout).not.toContain(KEY);
});

test("PURSER_HOME, --dotenv and --config are taken as whole paths", async () => {
  const env = { ...newUser(), PURSER_HOME: "~/money" };
  const cwd = dirname(writeDeep(join(env.HOME, "a b", "my.env"), `SOLANA_PRIVATE_KEY=${KEY}`));
  await runCommand(["install", "vscode", "--dotenv", "my.env", "--config", "mcp.json"], env, { cwd });
  expect(JSON.parse(read(join(cwd, "mcp.json"))).servers.purser).toEqual({
    type: "stdio",
    command: process.execPath,
    args: [SERVER, "--dotenv", expect.stringMatching(/.a b.my\.env$/)],
    env: { PURSER_HOME: join(env.HOME, "money") },
  });
});

test("--print shows only our entry, and writes nothing", async () => {
  const before = '{ "mcpServers": { "other": { "env": { "TOKEN": "theirs" } } } }';
  const { path, install, backups } = cursorWith(before);
  const { stdout, stderr } = await install("--print");
  expect(JSON.parse(stdout)).toEqual({ mcpServers: { purser: { type: "stdio", ...PATHS } } });
  expect(stderr).toContain(path);
  expect([read(path), backups()]).toEqual([before, []]);
});

test("a broken config is left untouched, and the message names the place without quoting it", async () => {
  const before = '{\n  "mcpServers": {\n    "a": { "token": "their-secret" }\n    "b": {}\n  }\n}';
  const { path, install, backups } = cursorWith(before);
  const { code, stderr } = await install();
  expect([code, read(path), backups()]).toEqual([1, before, []]);
  expect(stderr).toContain(`${path}, line 4, column 5: not valid JSON (CommaExpected)`);
  expect(stderr).not.toContain("their-secret");
});

test.skipIf(process.platform === "win32")("a linked config stays a link, and a private one private", async () => {
  const env = newUser();
  const target = writeDeep(join(env.HOME, "dotfiles", "claude.json"), '{ "theme": "dark" }');
  chmodSync(target, 0o600);
  const link = join(env.HOME, ".claude.json");
  symlinkSync(target, link);
  await runCommand(["install", "claude-code"], env);
  expect(JSON.parse(read(target))).toMatchObject({ theme: "dark", mcpServers: { purser: PATHS } });
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600]);
  expect(readdirSync(dirname(target))).toEqual(["claude.json"]);
});

test("an unknown host, or a folder for a config, is refused with the remedy", async () => {
  const env = newUser();
  expect((await runCommand(["install", "emacs"], env)).stderr).toContain("claude-desktop, cursor, vscode, claude-code");
  expect((await runCommand(["install", "cursor", "--config", env.HOME], env)).stderr).toContain("cannot be read");
  expect(existsSync(join(env.HOME, ".cursor"))).toBe(false);
});

describe("configs as people save them", () => {
  const path = join(tempFolder(), "config.json");
  const open = (content, host = "cursor") => new HostConfig(findHost(host), writeDeep(path, content));
  const OTHER = '{ "mcpServers": { "é": {} } }';

  test.each([
    ["empty", "", {}],
    ["blank", " \r\n", {}],
    ["only a comment", "// later", {}],
    ["with an empty section", '{ "mcpServers": { /* none */ } }', {}],
    ["with a byte-order mark", `\uFEFF${OTHER}`, { é: {} }],
    ["as UTF-16", Buffer.from(`\uFEFF${OTHER}`, "utf16le"), { é: {} }],
  ])("%s", (_name, content, others) => {
    const errors = [];
    const merged = parse(open(content).withEntry(PATHS), errors);
    expect([merged, errors]).toEqual([{ mcpServers: { ...others, purser: PATHS } }, []]);
  });

  test.each([
    ["[]", /line 1, column 1: the file is not an object/],
    ['{\n"mcpServers": [] }', /line 2, column 15: "mcpServers" is not an object/],
    ['{ "mcpServers": {},\n  "mcpServers": {} }', /line 2, column 3: "mcpServers" is given twice/],
    ['{ "mcpServers": { "purser": { "args": "a" } } }', /"args" has the wrong type/],
    ['{ "mcpServers": { "purser": { "url": "http://127.0.0.1/mcp" } } }', /is a remote server/],
    ['{ "a": "C:\\Users" }', /line 1, column 8: not valid JSON/],
    ["{ “a”: 1 }", /line 1, column 3: not valid JSON/],
    ["{}\n{}", /line 2, column 1: not valid JSON/],
    [Buffer.from(OTHER, "latin1"), /line 1, column 20: a character is not UTF-8/],
  ])("%s is refused", (content, message) => expect(() => open(content)).toThrow(message));

  test("a comment is pointed out only where the host takes none", () => {
    expect(open("{\n  // a\n}", "claude-desktop").syntaxDoubt()).toMatch(/line 2, column 3 .*plain JSON/);
    expect(open("{\n  // a\n}", "vscode").syntaxDoubt()).toBeUndefined();
  });

  test("whatever else the file holds is unchanged, and it stays plain JSON", () => {
    const members = fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(members, members, fc.constantFrom(0, 2, 4, "\t"), (top, servers, indent) => {
      const text = JSON.stringify({ ...top, mcpServers: servers }, null, indent);
      const expected = JSON.parse(text);
      expected.mcpServers.purser = PATHS;
      expect(JSON.parse(open(text).withEntry(PATHS))).toEqual(expected);
    });
    fc.assert(property, { seed: 7 });
  });
});
