import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { unlockWallet } from "../../src/keys/stored-signer.ts";
import { readWallet } from "../../src/keys/wallet-store.ts";
import { HAS_TERMINAL, runInTerminal } from "../support/desktop.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { spawnPurser, startPurser } from "../support/purser.ts";
import { dotenvText, writeDeep } from "../support/user.ts";
import { expectNoKey, newOwner, passphraseFile, savedAddress } from "./support.ts";

/** BIP-39's first test vector, which the fixture holds, and its first address in Phantom. */
const PHRASE = `${"abandon ".repeat(11)}about`;
const ADDRESS = "HAgk14JpMQLgt6rVgv7cBQFJWFto5Dqxi472uT3DKpqk";
const PURSER_PASSPHRASE_FILE = passphraseFile();
const node = await openNode(NODES.at(-1));

function ownerOfFixture(settings) {
  const owner = newOwner({ PURSER_PASSPHRASE_FILE, ...settings });
  cpSync("test/wallets/format-1", join(owner.home, "wallets"), { recursive: true });
  return { ...owner, file: join(owner.home, "wallets", "main.json") };
}
const unlock = (home, name) => unlockWallet(readWallet(home, name), PURSER_PASSPHRASE_FILE);

test("a new user pays through a host's entry, and no output or file holds the key", async () => {
  const owner = newOwner({ PURSER_PASSPHRASE_FILE });
  writeFileSync(join(owner.home, ".env"), dotenvText({ RPC_URL: node.url }));
  const made = await owner.wallet(["new"]);
  const address = savedAddress(made);
  node.fund(address);
  const earlier = { mcpServers: { purser: { command: "node", env: { PURSER_HOME: owner.home } } } };
  const config = writeDeep(join(owner.env.HOME, "mcp.json"), JSON.stringify(earlier));
  await owner.run(["install", "cursor", "--config", config]);

  const purser = await spawnPurser(JSON.parse(readFileSync(config, "utf8")).mcpServers.purser.env);
  const to = newAddress();
  const paid = await purser.call("transfer", { to, amount: "1" });
  expect([paid.status, await node.lamports(to)]).toEqual(["confirmed", SOL]);
  expect(await node.lamports(address)).toBeLessThan(99n * SOL);
  await purser.close();

  const { secret } = await unlock(owner.home, "main");
  const said = [made.stdout, made.stderr, JSON.stringify(paid), purser.stderr()];
  expectNoKey(secret.key, address, [owner.home, owner.env.HOME], said);
  if (process.platform !== "win32") expect(statSync(join(owner.home, "wallets/main.json")).mode & 0o77).toBe(0);
});

test("a wallet of format 1 reads while locked, and pays once its passphrase is right", async () => {
  const file = passphraseFile("not the passphrase");
  const purser = await startPurser(ownerOfFixture({ RPC_URL: node.url, PURSER_PASSPHRASE_FILE: file }).env);
  node.fund(ADDRESS);
  const payment = { to: newAddress(), amount: "1" };
  expect(await purser.call("get_wallet")).toMatchObject({ address: ADDRESS, canSign: true });
  expect(await purser.refusal("transfer", payment)).toMatch(/does not open: the passphrase.*Nothing was sent/s);
  writeFileSync(file, "\ufeffcorrect horse battery staple\u0301\r\n");
  expect((await purser.call("transfer", payment)).status).toBe("confirmed");
  expect(await node.lamports(payment.to)).toBe(SOL);
});

test("a changed, damaged or newer file is named as such", async () => {
  const { home, file } = ownerOfFixture();
  const stored = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...stored, address: newAddress() }));
  await expect(unlock(home, "main")).rejects.toThrow(/file was changed/);
  writeFileSync(file, JSON.stringify({ ...stored, version: 2 }));
  expect(() => readWallet(home, "main")).toThrow(/newer Purser/);
  writeFileSync(file, "{");
  expect(() => readWallet(home, "main")).toThrow(/damaged/);
});

test("a setting wins over the wallet in use, which the sandbox ignores", async () => {
  const { env } = ownerOfFixture();
  const chosen = (more) => loadConfiguration({ env: { ...env, ...more } }).key.wallet?.name;
  const devnet = { SOLANA_NETWORK: "devnet" };
  expect([chosen({}), chosen(devnet), chosen({ ...devnet, SOLANA_PRIVATE_KEY: "a" })]).toEqual([
    undefined,
    "main",
    undefined,
  ]);
  expect([chosen({ PURSER_WALLET: "b" }), chosen({ ...devnet, PURSER_WALLET: "b" })]).toEqual(["b", "b"]);
  expect(() => chosen({ PURSER_WALLET: "b", SOLANA_KEYPAIR_PATH: "c" })).toThrow(/PURSER_WALLET are both set/);
  expect(() => chosen({ ...devnet, PURSER_SIGNER_KEY: "b" })).toThrow(/PURSER_SIGNER_KEY is set without/);
  await expect(startPurser({ ...env, PURSER_WALLET: "b" })).rejects.toThrow(/no wallet "b"/);
});

test("of two that save under one name, one wins, and use chooses it", async () => {
  const { wallet, home } = ownerOfFixture();
  const both = await Promise.all([wallet(["new", "shop"]), wallet(["import", "shop"], PHRASE)]);
  const [won, lost] = both.sort((a, b) => a.code - b.code);
  expect(lost.stderr).toContain('already a wallet "shop"');
  expect(readdirSync(join(home, "wallets")).sort()).toEqual(["in-use", "main.json", "shop.json"]);
  await wallet(["use", "shop"]);
  const listed = new RegExp(`^main +${ADDRESS} +passphrase\nshop +${savedAddress(won)} +passphrase +in use\n$`);
  expect((await wallet(["list"])).stdout).toMatch(listed);
});

test("a crash while saving leaves a whole wallet or none, and the others as they were", async () => {
  const { wallet, home, file } = ownerOfFixture({
    NODE_OPTIONS: `--import ${resolve("test/wallets/die-while-saving.js")}`,
  });
  const before = readFileSync(file, "utf8");
  expect((await wallet(["import", "shop"], PHRASE, { DIE_AT: "write" })).code).toBeNull();
  expect(() => readWallet(home, "shop")).toThrow(/no wallet/);
  expect((await wallet(["import", "shop"], PHRASE, { DIE_AT: "link" })).code).toBeNull();
  expect((await unlock(home, "shop")).signer.address).toBe(ADDRESS);
  expect(readFileSync(file, "utf8")).toBe(before);
});

test("doctor offers to move a plain key in, and its command does", async () => {
  const { secretKey, publicKey } = Keypair.generate();
  const owner = newOwner({ PURSER_PASSPHRASE_FILE, SOLANA_PRIVATE_KEY: JSON.stringify([...secretKey]) });
  const [, offer] = /plain text.*run: purser (.*)/.exec((await owner.run(["doctor"])).stdout);
  const moved = await owner.run(offer.split(" "));
  expect(savedAddress(moved)).toBe(publicKey.toBase58());
  expect(moved.stdout).toContain("SOLANA_PRIVATE_KEY wins");
  expect((await unlock(owner.home, "main")).secret).toEqual({ key: base58.encode(secretKey) });
});

test("a key that is moved in beside the wallet in use is not said to take over", async () => {
  const { wallet } = ownerOfFixture({ SOLANA_PRIVATE_KEY: base58.encode(Keypair.generate().secretKey) });
  expect((await wallet(["import", "shop", "--from-settings"])).stdout).toContain("purser wallet use shop");
});

test.each([
  [["import", PHRASE], "", {}, /not a wallet's name/],
  [["import", ...PHRASE.split(" ")], "", {}, /too many arguments/],
  [["new", "../outside"], "", {}, /not a wallet's name/],
  [["import", "b"], PHRASE.replace("about", "abandon"), {}, /fail the checksum/],
  [["new", "b"], "", { PURSER_PASSPHRASE_FILE: passphraseFile("short") }, /fewer than 12/],
  [["backup"], "yes\n", {}, /only in an interactive terminal/],
])("wallet %j is refused, and shows no secret", async (args, input, settings, error) => {
  const { wallet, home } = ownerOfFixture(settings);
  const { code, stdout, stderr } = await wallet(args, input);
  expect([code, stderr]).toEqual([1, expect.stringMatching(error)]);
  expect(stdout + stderr).not.toContain("abandon");
  expect(readdirSync(join(home, "wallets")).sort()).toEqual(["in-use", "main.json"]);
});

test.runIf(process.platform === "linux")(
  "with no keychain, new names the passphrase file and saves nothing",
  async () => {
    const { wallet, home } = newOwner();
    expect((await wallet(["new"])).stderr).toMatch(/keychain cannot be used.*PURSER_PASSPHRASE_FILE/s);
    expect(readdirSync(home)).toEqual([".env"]);
  },
);

test.runIf(HAS_TERMINAL)("a phrase pasted over several lines is hidden, and backup shows it after a yes", async () => {
  const { env } = newOwner({ PURSER_PASSPHRASE_FILE });
  const importing = runInTerminal(env, ["wallet", "import"]);
  await importing.shows("(hidden)");
  importing.type(PHRASE.replaceAll(" ", "\r"));
  expect(await importing.ended).toBe(0);
  expect(importing.screen()).toContain(ADDRESS);
  expect(importing.screen()).not.toContain("abandon");

  const showing = runInTerminal(env, ["wallet", "backup"]);
  await showing.shows("Type yes");
  expect(showing.screen()).not.toContain("abandon");
  showing.type("yes\n");
  await showing.shows(PHRASE);
});
