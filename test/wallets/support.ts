import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { mnemonicToSeedSync } from "@scure/bip39";
import { Keypair } from "@solana/web3.js";
import { HDKey } from "micro-key-producer/slip10.js";
import { expect } from "vitest";
import { runCommand } from "../support/clients.ts";
import { tempFolder, testEnv } from "../support/purser.ts";
import { newUser } from "../support/user.ts";

export function passphraseFile(text = "correct horse battery staplé\n") {
  const path = join(tempFolder(), "passphrase");
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

/** A user with no wallet, whose D-Bus leads nowhere unless `settings` says otherwise. */
export function newOwner(settings = {}) {
  const user = newUser();
  const env = testEnv({ ...user, DBUS_SESSION_BUS_ADDRESS: `unix:path=${user.HOME}/no-bus`, ...settings });
  const run = (args, stdin, more) => runCommand(args, { ...env, ...more }, { stdin });
  return { env, home: env.PURSER_HOME, run, wallet: (args, ...rest) => run(["wallet", ...args], ...rest) };
}

export function savedAddress({ stdout, stderr }) {
  expect(stdout, stderr).toContain("Saved the wallet");
  return /": (\w+)/.exec(stdout)[1];
}

/** Fails if the texts, or any file under the folders, hold the phrase or its key in a usual encoding. */
export function expectNoKey(phrase, address, folders, texts) {
  const seed = Buffer.from(HDKey.fromMasterSeed(mnemonicToSeedSync(phrase)).derive("m/44'/501'/0'/0'").privateKey);
  const { secretKey, publicKey } = Keypair.fromSeed(seed);
  expect(publicKey.toBase58()).toBe(address);
  const base64 = seed.subarray(0, 30).toString("base64");
  const forms = [
    phrase,
    seed,
    seed.toString("hex"),
    base64,
    seed.join(","),
    base58.encode(seed),
    base58.encode(secretKey),
  ];
  const files = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => statSync(path).isFile());
  expect(files.join()).toContain("main.json");
  for (const content of [...files.map((path) => readFileSync(path)), ...texts.map((text) => Buffer.from(text))])
    expect(forms.filter((form) => content.includes(form))).toEqual([]);
}
