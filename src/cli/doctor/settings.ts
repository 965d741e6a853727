import { existsSync, statSync } from "node:fs";
import { wordNearMiss } from "../../core/near-miss.ts";
import { type Configuration, type Environment, loadConfiguration } from "../../core/settings.ts";
import { openPurser, type Purser } from "../../mcp/purser.ts";
import { loadSigner } from "../../spend/keys.ts";
import { type Add, fail, ok, warn } from "./finding.ts";

export const withoutKey = ({ settings, key }: Configuration): Configuration => ({
  settings,
  key: { derivationPath: key.derivationPath },
});

export function checkSettings(env: Environment, dotenv: string | undefined, add: Add): Configuration {
  const configuration = loadConfiguration({ env, dotenv });
  const { home, filesDir, nearMiss } = configuration.settings;
  const [first, shadowed] = configuration.dotenvFiles ?? [];
  add(ok(`The home folder is ${home}. ${first ? `Settings are in ${first}` : "It has no .env"}.`));
  if (nearMiss) {
    const [cause, remedy] = wordNearMiss(nearMiss);
    add(fail(`${cause}.`, remedy));
  }
  if (shadowed) add(warn(`There is also ${shadowed}, and only one .env is read.`, "Merge the two."));
  if (filesDir && !existsSync(filesDir))
    add(warn("The folder in PURSER_FILES_DIR does not exist.", "Create it, or unset PURSER_FILES_DIR."));
  return configuration;
}

/** Windows has no such mode bits. */
const isShared = (path: string): boolean => process.platform !== "win32" && (statSync(path).mode & 0o044) !== 0;

/** Returns the address of the configured key, if there is one. */
export async function checkKey({ settings, key }: Configuration, add: Add): Promise<string | undefined> {
  const signer = await loadSigner(key);
  if (signer) add(ok(`The wallet is ${signer.address}.`));
  else if (settings.network === "sandbox") add(ok("None is set, so the sandbox uses a funded wallet of its own."));
  else if (settings.readOnly) add(ok("None is set, and the server is read-only."));
  else if (settings.plugins.length > 0) add(ok("None is set, so only a plugin's signer can sign."));
  else add(warn("None is set, so the server only reads.", "To sign, set SOLANA_KEYPAIR_PATH or SOLANA_PRIVATE_KEY."));
  if (key.keypairPath && isShared(key.keypairPath))
    add(warn("Other users of this machine may read the key file.", "Run chmod 600 on it."));
  return signer?.address;
}

/** Loads the plugins, and checks PURSER_TOOLSETS. */
export async function checkTools(configuration: Configuration, add: Add): Promise<Purser> {
  const purser = await openPurser(configuration);
  add(ok(`${purser.listings.length} of ${purser.allListings.length} tools are on.`));
  return purser;
}
