import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { PurserError } from "../core/errors.ts";
import { walletsFolder } from "../core/key-settings.ts";
import { asFileText } from "../core/save-file.ts";
import { readTextFile } from "../core/text-file.ts";
import { parseJson } from "./parse-json.ts";
import { type EncryptedWallet, WALLET_VERSION, walletSchema } from "./wallet-format.ts";

/** Too short for a key, and the same file whether or not the disk ignores case. */
const NAME = /^[a-z\d][a-z\d_-]{0,31}$/;

function pathOf(home: string, name: string): string {
  if (NAME.test(name)) return join(walletsFolder(home), `${name}.json`);
  // Not repeated, since it may be a key.
  const remedy = "Use up to 32 small letters, digits, - and _. Never give a key or a phrase in its place.";
  throw new PurserError("INVALID_INPUT", "That is not a wallet's name.", remedy);
}

export function walletNames(home: string): string[] {
  const files = existsSync(walletsFolder(home)) ? readdirSync(walletsFolder(home)) : [];
  return files
    .flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? [])
    .filter((name) => NAME.test(name))
    .sort();
}

export function readWallet(home: string, name: string): EncryptedWallet {
  const path = pathOf(home, name);
  if (!existsSync(path)) {
    const remedy = "Take a name from purser wallet list, for purser wallet use or PURSER_WALLET.";
    throw new PurserError("NOT_FOUND", `There is no wallet "${name}" in ${walletsFolder(home)}.`, remedy);
  }
  const stored = parseJson(readTextFile(path)) as { version?: unknown } | undefined;
  if (Number(stored?.version) > WALLET_VERSION)
    throw new PurserError("UNSUPPORTED", `The wallet "${name}" was saved by a newer Purser.`, "Update Purser.");
  const { data } = walletSchema.safeParse(stored);
  if (data) return data;
  const remedy = "Put back a copy of the file, or import the wallet's backup under another name.";
  throw new PurserError("INVALID_SETTING", `The wallet's file ${path} is damaged.`, remedy);
}

function nameTaken(name: string): PurserError {
  return new PurserError("INVALID_INPUT", `There is already a wallet "${name}".`, "Give another name.");
}

export function checkNameIsFree(home: string, name: string): void {
  if (existsSync(pathOf(home, name))) throw nameTaken(name);
}

/** Windows cannot open a folder. */
function flushFolder(path: string): void {
  if (process.platform === "win32") return;
  const folder = openSync(path, "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** The name appears only once the whole file is on disk. A link, unlike a rename, never replaces a file. */
export function addWallet(home: string, name: string, wallet: EncryptedWallet): void {
  const [path, folder] = [pathOf(home, name), walletsFolder(home)];
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, `${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, asFileText(wallet), { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? nameTaken(name) : error;
  } finally {
    rmSync(draft, { force: true });
  }
  for (const changed of [folder, home]) flushFolder(changed);
}
