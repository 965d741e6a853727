import { base58 } from "@scure/base";
import { PurserError } from "../core/errors.ts";
import type { KeySource } from "../core/key-settings.ts";
import { keepSecret } from "../core/secrets.ts";
import { readTextFile } from "../core/text-file.ts";
import { type Signer, signerFromSeed } from "../spend/signer.ts";

/** What brings a wallet back: a phrase with its path, or a base58 secret key. Stored wallets hold it as it is. */
export interface WalletSecret {
  key: string;
  derivationPath?: string;
}

export interface PlainKey {
  secret: WalletSecret;
  signer: Signer;
}

const FORMS = "Give a base58 secret key, a JSON array of 64 bytes, or a seed phrase.";

/** Never carries the key, nor a parser's message, which may quote it. */
function badKey(setting: string, problem: string, remedy: string = FORMS): never {
  throw new PurserError("INVALID_SETTING", `${setting} ${problem}.`, remedy);
}

async function parsePhrase(setting: string, text: string, path: string): Promise<PlainKey> {
  const [{ mnemonicToSeedSync, validateMnemonic }, { wordlist }, { HDKey }] = await Promise.all([
    import("@scure/bip39"),
    import("@scure/bip39/wordlists/english.js"),
    import("micro-key-producer/slip10.js"),
  ]);
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const phrase = words.join(" ");
  keepSecret(phrase);
  if (!validateMnemonic(phrase, wordlist)) {
    const unknown = words.findIndex((word) => !wordlist.includes(word));
    const cause =
      unknown < 0 ? `its ${words.length} words fail the checksum` : `word ${unknown + 1} is not in the word list`;
    badKey(setting, `is not a valid seed phrase: ${cause}`, "Check the words and their order.");
  }
  const seed = mnemonicToSeedSync(phrase);
  const secret = { key: phrase, derivationPath: path };
  // `solana-keygen new` uses no path: its key is the start of the seed.
  if (path.toLowerCase() === "none") return { secret, signer: signerFromSeed(seed.subarray(0, 32)) };
  if (!/^m(\/\d{1,9}')+$/.test(path))
    badKey("SOLANA_DERIVATION_PATH", "is not a hardened path", "Write it like m/44'/501'/0'/0', or none.");
  return { secret, signer: signerFromSeed(HDKey.fromMasterSeed(seed).derive(path).privateKey) };
}

function bytesOfKey(setting: string, text: string): Uint8Array {
  if (text.startsWith("[") || /^\d+\s*,/.test(text)) {
    const numbers = text
      .replace(/^\[|,?\s*\]$/g, "")
      .split(",")
      .map((item) => item.trim());
    if (!numbers.every((item) => /^\d+$/.test(item) && Number(item) < 256))
      badKey(setting, "is not an array of bytes from 0 to 255");
    return Uint8Array.from(numbers, Number);
  }
  if (!/^[1-9A-HJ-NP-Za-km-z]{1,100}$/.test(text)) badKey(setting, "is not a secret key");
  return base58.decode(text);
}

export async function parseKey(setting: string, written: string, path: string): Promise<PlainKey> {
  const text = written.trim().replace(/^(["'])(.*)\1$/s, "$2");
  if ((text.match(/(?<![\p{L}\d])\p{L}{3,}(?![\p{L}\d])/gu) ?? []).length >= 6) return parsePhrase(setting, text, path);

  const bytes = bytesOfKey(setting, text);
  if (bytes.length === 32) badKey(setting, "has 32 bytes, like an address; a secret key has 64");
  if (bytes.length !== 64) badKey(setting, `has ${bytes.length} bytes; a secret key has 64`);
  for (const form of [base58.encode(bytes), bytes.join(",")]) keepSecret(form);
  const signer = signerFromSeed(bytes.subarray(0, 32));
  if (signer.address !== base58.encode(bytes.subarray(32)))
    badKey(setting, "is damaged: its two halves do not match", "Export the key again.");
  return { secret: { key: base58.encode(bytes) }, signer };
}

function readKeyFile(path: string): string {
  try {
    return readTextFile(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    badKey(
      "SOLANA_KEYPAIR_PATH",
      `names a file that cannot be read (${code})`,
      "Give the whole path of a Solana CLI key file.",
    );
  }
}

export async function loadPlainKey({
  privateKey,
  keypairPath,
  derivationPath,
}: KeySource): Promise<PlainKey | undefined> {
  if (privateKey) return parseKey("SOLANA_PRIVATE_KEY", privateKey, derivationPath);
  if (keypairPath) return parseKey("The file in SOLANA_KEYPAIR_PATH", readKeyFile(keypairPath), derivationPath);
  return undefined;
}
