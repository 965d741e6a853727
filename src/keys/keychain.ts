import { randomBytes, randomUUID } from "node:crypto";
import type { AsyncEntry } from "@napi-rs/keyring";
import { messageOf, PurserError } from "../core/errors.ts";
import { keepSecret } from "../core/secrets.ts";
import { cleanText } from "../core/untrusted.ts";

const SERVICE = "purser";

/** The module is native and optional, so a missing one is a keychain that cannot be used. */
async function withEntry<T>(account: string, remedy: string, work: (entry: AsyncEntry) => Promise<T>): Promise<T> {
  try {
    const { AsyncEntry } = await import("@napi-rs/keyring");
    // Linux's other store, the kernel's, forgets everything at a reboot.
    return await work(new AsyncEntry(SERVICE, account, { linux: { store: "secret-service" } }));
  } catch (error) {
    const problem = `The system's keychain cannot be used (${cleanText(messageOf(error), 160)}).`;
    throw new PurserError("INVALID_SETTING", problem, remedy);
  }
}

/** Each secret gets an entry of its own, so that none is ever replaced. Returns the entry's account. */
export async function addKeychainSecret(): Promise<string> {
  const account = randomUUID();
  const remedy = "Unlock it, or set PURSER_PASSPHRASE_FILE to a file that holds a long passphrase.";
  await withEntry(account, remedy, (entry) => entry.setPassword(randomBytes(32).toString("hex")));
  return account;
}

export async function readKeychainSecret(account: string): Promise<Buffer> {
  const remedy =
    "Unlock it. On Linux, run purser install for the host again. The .mcpb bundle has no keychain: import the wallet under PURSER_PASSPHRASE_FILE.";
  const secret = await withEntry(account, remedy, (entry) => entry.getPassword());
  if (!secret) {
    const remedy = "Use the user and machine that made the wallet, or import its backup with purser wallet import.";
    throw new PurserError("INVALID_SETTING", "The system's keychain does not hold this wallet's secret.", remedy);
  }
  keepSecret(secret);
  return Buffer.from(secret, "hex");
}
