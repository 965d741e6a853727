import { createPublicKey, verify } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { mnemonicToSeedSync } from "@scure/bip39";
import { Keypair } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { loadSigner } from "../../src/keys/load-signer.ts";
import { tempFolder, testEnv } from "../support/purser.ts";

const env = testEnv();
const signerOf = (settings) => loadSigner(loadConfiguration({ env: { ...env, ...settings } }).key);
const addressOf = async (text, more) => (await signerOf({ SOLANA_PRIVATE_KEY: text, ...more })).address;

const wallet = Keypair.fromSeed(new Uint8Array(32).fill(7));
const ARRAY = JSON.stringify([...wallet.secretKey]);
const BASE58 = base58.encode(wallet.secretKey);
/** BIP-39's first test vector. */
const PHRASE = `${"abandon ".repeat(11)}about`;
const PHRASE_ADDRESS = "HAgk14JpMQLgt6rVgv7cBQFJWFto5Dqxi472uT3DKpqk";

test("any key gives the same wallet in every spelling, and signs for it", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ minLength: 32, maxLength: 32 }), async (seed) => {
      const { secretKey, publicKey } = Keypair.fromSeed(seed);
      const [text, list] = [base58.encode(secretKey), [...secretKey]];
      for (const form of [text, ` "${text}"\n`, JSON.stringify(list), JSON.stringify(list, null, 2), list.join(", ")])
        expect(await addressOf(form)).toBe(publicKey.toBase58());
      const jwk = { kty: "OKP", crv: "Ed25519", x: publicKey.toBuffer().toString("base64url") };
      const signature = await (await signerOf({ SOLANA_PRIVATE_KEY: text })).sign(seed);
      expect(verify(null, seed, createPublicKey({ key: jwk, format: "jwk" }), signature)).toBe(true);
    }),
    { seed: 4, numRuns: 25 },
  ));

test.each([
  PHRASE,
  PHRASE.toUpperCase().replaceAll(" ", ",  "),
  PHRASE.split(" ")
    .map((word, index) => `${index + 1}. ${word}`)
    .join("\r\n"),
])("a seed phrase gives the first account on the wallets' usual path (%#)", async (phrase) => {
  expect(await addressOf(phrase)).toBe(PHRASE_ADDRESS);
});

test("another path gives another account, and none gives solana-keygen's", async () => {
  expect(await addressOf(PHRASE, { SOLANA_DERIVATION_PATH: "m/44'/501'/1'/0'" })).not.toBe(PHRASE_ADDRESS);
  const bare = Keypair.fromSeed(mnemonicToSeedSync(PHRASE).subarray(0, 32));
  expect(await addressOf(PHRASE, { SOLANA_DERIVATION_PATH: "none" })).toBe(bare.publicKey.toBase58());
  await expect(addressOf(PHRASE, { SOLANA_DERIVATION_PATH: "m/44/501" })).rejects.toThrow("SOLANA_DERIVATION_PATH");
});

test.each([
  ["by the Solana CLI", ARRAY],
  ["by Notepad", `\ufeff${ARRAY}\r\n`],
  ["by PowerShell", Buffer.from(`\ufeff${ARRAY}\r\n`, "utf16le")],
  ["as base58", `${BASE58}\n`],
])("a key file saved %s is read", async (_name, content) => {
  const path = join(tempFolder(), "id.json");
  writeFileSync(path, content);
  expect((await signerOf({ SOLANA_KEYPAIR_PATH: path })).address).toBe(wallet.publicKey.toBase58());
});

test.each([
  [{ SOLANA_PRIVATE_KEY: wallet.publicKey.toBase58() }, "like an address"],
  [{ SOLANA_PRIVATE_KEY: BASE58.slice(0, -4) }, "a secret key has 64"],
  [{ SOLANA_PRIVATE_KEY: `${BASE58.slice(0, -1)}0` }, "is not a secret key"],
  [{ SOLANA_PRIVATE_KEY: ARRAY.replace("[7", "[8") }, "halves do not match"],
  [{ SOLANA_PRIVATE_KEY: ARRAY.replace("[7", "[256") }, "0 to 255"],
  [{ SOLANA_PRIVATE_KEY: PHRASE.replace("about", "abuot") }, "word 12"],
  [{ SOLANA_PRIVATE_KEY: PHRASE.replace("about", "above") }, "checksum"],
  [{ SOLANA_KEYPAIR_PATH: BASE58 }, "cannot be read"],
])("bad key %# is named and never repeated", async (settings, cause) => {
  const [[name, value]] = Object.entries(settings);
  const { code, message, remedy } = await signerOf(settings).catch((error) => error);
  expect([code, message]).toEqual(["INVALID_SETTING", expect.stringMatching(`^${name} .*${cause}`)]);
  expect(message + remedy).not.toContain(value.slice(0, 7));
});
