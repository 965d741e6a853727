import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redact } from "../../src/core/secrets.ts";
import { loadConfiguration } from "../../src/core/settings.ts";
import { wordError } from "../../src/mcp/word-error.ts";
import { tempFolder, testEnv } from "../support/purser.ts";

const settingsOf = (env, dotenv) => loadConfiguration({ env: testEnv(env), dotenv }).settings;
const PASTED = "pasted-in-the-wrong-place";

function homeWith(content) {
  const home = tempFolder();
  writeFileSync(join(home, ".env"), content);
  return home;
}

test.each([
  [{}, "sandbox", []],
  [{ SOLANA_NETWORK: " Mainnet-Beta " }, "mainnet", ["https://api.mainnet.solana.com/"]],
  [
    { SOLANA_NETWORK: "DEVNET", RPC_URL: "https://a.example, https://b.example," },
    "devnet",
    ["https://a.example/", "https://b.example/"],
  ],
  [{ RPC_URL: "https://a.example" }, undefined, ["https://a.example/"]],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a host's unfilled template
  [{ SOLANA_NETWORK: "", RPC_URL: "${user_config.rpc_url}" }, "sandbox", []],
])("%j is the network %s", (env, network, urls) => {
  const settings = settingsOf(env);
  expect([settings.network, settings.rpcUrls.map(String)]).toEqual([network, urls]);
});

test.each([
  ["SOLANA_NETWORK", "sandbox, localnet, devnet"],
  ["RPC_URL", "https://"],
  ["PURSER_READ_ONLY", "true, false"],
  ["PURSER_WAIT_SECONDS", "3600"],
  ["PURSER_APPROVAL", "auto, page"],
  ["PURSER_DATABASE_URL", "postgres://"],
  ["JUPITER_BASE_URL", "https://"],
])("a bad %s is named with its fix, and never repeated", (name, fix) => {
  const isWorded = (text) =>
    text.startsWith(`INVALID_SETTING: ${name} `) && text.includes(fix) && !text.includes(PASTED);
  expect(() => settingsOf({ [name]: PASTED })).toThrow(expect.toSatisfy((error) => isWorded(wordError(error))));
});

test("settings that contradict each other are refused", () => {
  expect(() => settingsOf({ SOLANA_NETWORK: "sandbox", RPC_URL: "https://a.example" })).toThrow(/RPC_URL.*sandbox/);
  expect(() => settingsOf({ SOLANA_PRIVATE_KEY: "a", SOLANA_KEYPAIR_PATH: "b" })).toThrow(/both set/);
});

const CLEAN = "SOLANA_NETWORK=devnet\nPURSER_READ_ONLY=true\n";
test.each([
  ["plain", CLEAN],
  ["with Windows line ends and a byte-order mark", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["as big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["as a shell script", "# Mine\n\nexport SOLANA_NETWORK = \"Devnet\" # for now\n  PURSER_READ_ONLY='TRUE'"],
])("a .env saved %s is read", (_name, content) => {
  expect(settingsOf({ PURSER_HOME: homeWith(content) })).toMatchObject({ network: "devnet", readOnly: true });
});

test("the environment wins over a named file, which takes the place of the home's", () => {
  const env = { PURSER_HOME: homeWith(CLEAN) };
  const named = join(homeWith("SOLANA_NETWORK=testnet"), ".env");
  expect(settingsOf(env, named)).toMatchObject({ network: "testnet", readOnly: false });
  expect(settingsOf({ ...env, SOLANA_NETWORK: "localnet" }, named).network).toBe("localnet");
  expect(settingsOf({ ...env, SOLANA_NETWORK: "" }, named).network).toBe("testnet");
  expect(() => settingsOf(env, `${named}.missing`)).toThrow(/\.missing cannot be read/);
});

test("~ is expanded, since hosts do not", () => {
  expect(settingsOf({ PURSER_FILES_DIR: "~/payouts" }).filesDir).toBe(join(homedir(), "payouts"));
});

test("credentials in settings are kept out of text", () => {
  settingsOf({
    RPC_URL: "https://user:password-1@a.example/path-token-2?key=query-key-3",
    JUPITER_API_KEY: "jupiter-key-4",
  });
  expect(redact("password-1 path-token-2 query-key-3 jupiter-key-4")).toBe(Array(4).fill("[redacted]").join(" "));
});

test("the example file changes nothing until it is edited", () => {
  const PURSER_HOME = homeWith("");
  expect(settingsOf({ PURSER_HOME }, ".env.example")).toEqual(settingsOf({ PURSER_HOME }));
});

test("the configuration names the .env that it read", () => {
  const [home, named] = [tempFolder(), join(tempFolder(), "other.env")];
  for (const path of [join(home, ".env"), named]) writeFileSync(path, "");
  const env = { PURSER_HOME: home };
  expect(loadConfiguration({ env }).dotenvFiles[0]).toBe(join(home, ".env"));
  expect(loadConfiguration({ env, dotenv: named }).dotenvFiles).toEqual([named]);
});
