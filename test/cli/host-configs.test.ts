import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { configWithOnly, HostConfig } from "../../src/cli/install/host-config.ts";
import { findHost, HOSTS, isOnMachine } from "../../src/cli/install/hosts.ts";
import { runCommand } from "../support/clients.ts";
import { tempFolder } from "../support/purser.ts";
import { newUser, writeDeep } from "../support/user.ts";

const ENTRY = { command: "C:\\Program Files\\nödejs\\node.exe", args: ["/a b/server.js"], env: { PURSER_HOME: "/h" } };
const path = join(tempFolder(), "config");
const open = (host, content) => new HostConfig(findHost(host), writeDeep(path, content));

describe("Codex's TOML", () => {
  const USUAL = [
    '# Mine\nmodel = "small" # why\nratio = 1.0\nbig = 9007199254740993\n',
    "[mcp_servers.notes]\ncommand = 'C:\\notes'\n",
    '# Trusted\n[projects."/a"]\ntrust_level = "trusted"\n',
  ].join("\n");

  test.each([
    ["usual", USUAL],
    ["with CRLF", USUAL.replaceAll("\n", "\r\n")],
    ["with no last line ending", USUAL.trimEnd()],
    ["empty", ""],
    ["with inline servers", '[mcp_servers]\nnotes = { command = "x" } # why\n'],
    ["with dotted keys", 'mcp_servers.notes.command = "x"\n'],
    ["with an inline section", 'mcp_servers = { notes = { command = "x" } }\n'],
    ["with a table inside a string", 'instructions = """\n[mcp_servers.purser]\n"""\n'],
  ])("%s: the entry comes and goes, and every line stays", (_name, before) => {
    const added = open("codex", before).withEntry(ENTRY);
    const { mcp_servers: servers, ...rest } = parseToml(before);
    expect(parseToml(added)).toEqual({ ...rest, mcp_servers: { ...servers, purser: ENTRY } });
    expect(/[^\r]\n/.test(added)).toBe(!before.includes("\r"));
    expect(open("codex", added).withEntry(ENTRY)).toBe(added);
    expect(open("codex", added).withoutEntry().trim()).toBe(before.trim());
  });

  const EARLIER = `[mcp_servers.purser]\ncommand = "node" # old\nargs = [\n  "/old.js",\n  "--dotenv=/a.env",\n]\nenabled = false\n\n[mcp_servers.purser.env]\nA = "b"\n\n# The screen\n[tui]\nx = 1\n`;

  test("an earlier entry gets new paths and the way to a wallet, and keeps the rest", () => {
    const updated = open("codex", EARLIER).withEntry({ ...ENTRY, env: { PURSER_WALLET: "main" } });
    const args = [...ENTRY.args, "--dotenv", "/a.env"];
    const purser = { command: ENTRY.command, args, enabled: false, env: { A: "b", PURSER_WALLET: "main" } };
    expect(parseToml(updated)).toEqual({ mcp_servers: { purser }, tui: { x: 1 } });
    expect(updated).toMatch(/# old.*# The screen/s);
    expect(open("codex", EARLIER).withoutEntry().trim()).toBe("# The screen\n[tui]\nx = 1");
  });

  test.each([
    ['a = 1\ntoken = "their-secret\n', /line 2, column \d+: not valid TOML\.$/],
    ["[mcp_servers.a]\n[mcp_servers.a]\n", /line 2, column \d+: not valid TOML/],
    ["[[mcp_servers]]\n", /"mcp_servers" is not a table/],
    ['[mcp_servers.purser]\nurl = "http://127.0.0.1/mcp"\n', /is a remote server/],
  ])("%j is refused", (content, message) => expect(() => open("codex", content)).toThrow(message));

  test("--print gives TOML", () =>
    expect(parseToml(configWithOnly(findHost("codex"), ENTRY))).toEqual({ mcp_servers: { purser: ENTRY } }));
});

test("OpenCode gets its own names, in the layout that its file has", () => {
  const purser = { type: "local", command: [ENTRY.command, ...ENTRY.args], environment: ENTRY.env };
  const other = { type: "local", command: ["x"] };
  for (const [before, after] of [
    [{}, { purser }],
    [{ servers: { other } }, { servers: { other, purser } }],
    [{ servers: other }, { servers: other, purser }],
    [{ purser: { ...other, enabled: false } }, { purser: { ...purser, enabled: false } }],
  ]) {
    const added = open("opencode", JSON.stringify({ mcp: before })).withEntry(ENTRY);
    expect(JSON.parse(added)).toEqual({ mcp: after });
    expect(open("opencode", added).entry).toMatchObject(ENTRY);
  }
});

test("Gemini CLI takes a comment but no trailing comma, and its remote entry is left alone", () => {
  expect(open("gemini", "{ // a\n}").syntaxDoubt()).toBeUndefined();
  expect(open("gemini", '{ "a": 1, }').syntaxDoubt()).toContain("trailing comma");
  expect(() => open("gemini", '{"mcpServers":{"purser":{"httpUrl":"http://127.0.0.1"}}}')).toThrow("remote");
});

test("removal from JSON keeps every other server and comment, wherever the entry stands", () => {
  const layout = [fc.constantFrom(" ", "\n  ", "\r\n\t"), fc.boolean(), fc.boolean()];
  const property = fc.property(
    fc.shuffledSubarray(["a", "b"]),
    fc.nat(2),
    ...layout,
    (others, at, gap, noted, ends) => {
      const members = others.toSpliced(at, 0, "purser").map((name) => `"${name}": { "args": ["x", "y"] }`);
      const note = noted ? "/* a, b */" : "";
      const before = `{ "mcpServers": {${gap}${members.join(`${note},${gap}${note}`)}${ends ? "," : ""}${gap}}, "z": 1 }`;
      const [after, errors] = [open("cursor", before).withoutEntry(), []];
      expect(Object.keys(parseJsonc(after, errors, { allowTrailingComma: ends }).mcpServers)).toEqual(others);
      expect([errors, after.split("/*").length]).toEqual([[], before.split("/*").length]);
    },
  );
  fc.assert(property, { seed: 7 });
});

test("uninstall gives back the file as it was, and then has nothing to do", async () => {
  const env = newUser();
  const before = '{\n  "mcpServers": {\n    // Mine\n    "notes": { "command": "x" }\n  }\n}\n';
  const file = writeDeep(join(env.HOME, ".gemini", "settings.json"), before);
  writeDeep(file, new HostConfig(findHost("gemini"), file).withEntry(ENTRY));
  expect((await runCommand(["uninstall", "gemini"], env)).stdout).toMatch(/Removed Purser.*\.bak/s);
  expect(readFileSync(file, "utf8")).toBe(before);
  expect((await runCommand(["uninstall", "gemini"], env)).stdout).toContain("Nothing was changed");
});

test("a host is found by its folder or its command", () => {
  const { HOME } = newUser();
  const machine = { platform: "linux", userFolder: HOME, env: { PATH: join(HOME, "bin") } };
  const found = () => HOSTS.filter((host) => isOnMachine(host, machine)).map(({ name }) => name);
  expect(found()).toEqual([]);
  for (const sign of [".cursor/rules", "bin/codex"]) writeDeep(join(HOME, sign), "");
  expect(found()).toEqual(["cursor", "codex"]);
});
