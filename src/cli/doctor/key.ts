import { statSync } from "node:fs";
import { within, withWait } from "../../core/deadline.ts";
import type { KeySource } from "../../core/key-settings.ts";
import type { Configuration, Environment } from "../../core/settings.ts";
import { loadSigner } from "../../keys/load-signer.ts";
import { unlockWallet } from "../../keys/stored-signer.ts";
import { readWallet } from "../../keys/wallet-store.ts";
import { keychainVariables } from "../install/entry.ts";
import { type Add, ok, warn } from "./finding.ts";

/** Time to answer the keychain's own dialog. */
const UNLOCK_MS = 60_000;

export const withoutKey = ({ settings, key }: Configuration): Configuration => ({
  settings,
  key: { derivationPath: key.derivationPath },
});

/** Windows has no such mode bits. */
const isShared = (path: string): boolean => process.platform !== "win32" && (statSync(path).mode & 0o044) !== 0;

async function checkStored({ wallet, passphraseFile }: KeySource, add: Add, hostEnv?: Environment): Promise<void> {
  if (!wallet) return;
  const stored = readWallet(wallet.home, wallet.name);
  await withWait(UNLOCK_MS, undefined, (wait) => within(unlockWallet(stored, passphraseFile), wait));
  add(ok(`It is the stored wallet "${wallet.name}", and the ${stored.protection.by} opens it.`));
  if (stored.protection.by === "passphrase") {
    if (passphraseFile && isShared(passphraseFile))
      add(warn("Other users of this machine may read the passphrase file.", "Run chmod 600 on it."));
  } else if (hostEnv && Object.entries(keychainVariables()).some(([name, value]) => hostEnv[name] !== value))
    add(warn("The host's entry does not lead to this session's keychain.", "Run purser install for the host again."));
}

function checkPlain({ privateKey, keypairPath }: KeySource, add: Add, hostEnv?: Environment): void {
  if (!privateKey && !keypairPath) return;
  // The command cannot see a key that only the host's entry has.
  const option = hostEnv?.SOLANA_PRIVATE_KEY || hostEnv?.SOLANA_KEYPAIR_PATH ? "" : " --from-settings";
  add(ok(`Its key is in plain text. To move it into an encrypted wallet, run: purser wallet import${option}`));
  if (keypairPath && isShared(keypairPath))
    add(warn("Other users of this machine may read the key file.", "Run chmod 600 on it."));
}

/** Returns the address of the configured key, if there is one. `hostEnv` is the `env` of a host's entry. */
export async function checkKey(
  { settings, key }: Configuration,
  add: Add,
  hostEnv?: Environment,
): Promise<string | undefined> {
  const signer = await loadSigner(key);
  if (signer) add(ok(`The wallet is ${signer.address}.`));
  else if (settings.network === "sandbox") add(ok("None is set, so the sandbox uses a funded wallet of its own."));
  else if (settings.readOnly) add(ok("None is set, and the server is read-only."));
  else if (settings.plugins.length > 0) add(ok("None is set, so only a plugin's signer can sign."));
  else add(warn("None is set, so the server only reads.", "To sign, run purser wallet new or purser wallet import."));
  if (key.hosted) add(ok(`Its key is held by ${key.hosted.service}, which takes the credentials.`));
  checkPlain(key, add, hostEnv);
  await checkStored(key, add, hostEnv);
  return signer?.address;
}
