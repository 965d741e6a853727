import { scrypt } from "node:crypto";
import { keepSecret } from "../core/secrets.ts";
import { readTextFile } from "../core/text-file.ts";
import { badSetting } from "../core/variables.ts";

const SETTING = "PURSER_PASSPHRASE_FILE";
const SHORTEST = 12;
/** Part of the wallet format: other costs need a new version. */
const COST = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };

/** An editor's line ending, encoding or way of writing accents does not change the passphrase. */
export function readPassphrase(file: string | undefined): string {
  if (!file)
    badSetting(SETTING, "is not set, and this wallet is under a passphrase", "Set it to that passphrase's file.");
  try {
    return readTextFile(file).trim().normalize("NFKC");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    badSetting(SETTING, `names a file that cannot be read (${code})`, "Give the whole path of the passphrase's file.");
  }
}

export async function keyFromPassphrase(file: string | undefined, salt: Uint8Array): Promise<Buffer> {
  const passphrase = readPassphrase(file);
  if (passphrase.length < SHORTEST)
    badSetting(SETTING, `holds fewer than ${SHORTEST} characters`, "Put a long passphrase in the file.");
  keepSecret(passphrase);
  return new Promise((resolve, reject) =>
    scrypt(passphrase, salt, 32, COST, (error, key) => (error ? reject(error) : resolve(key))),
  );
}
