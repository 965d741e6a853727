import { join } from "node:path";
import { PurserError } from "../core/errors.ts";
import { walletInUse } from "../core/key-settings.ts";
import { asFileText, saveFile } from "../core/save-file.ts";
import { loadConfiguration } from "../core/settings.ts";
import { walletNames } from "../keys/wallet-store.ts";
import { policyPath } from "../spend/policy/load-policy.ts";
import type { Invocation } from "./command.ts";
import { examineAll } from "./doctor.ts";
import { newEntry } from "./install/entry.ts";
import { installIn, printCommandHint } from "./install.ts";
import { choose, parsePassphraseFile, type SetupOptions } from "./setup/choices.ts";
import { dotenvWith, readDotenvText, type SettingChanges, saveDotenv } from "./setup/dotenv-file.ts";
import { fromFlags, fromTerminal } from "./setup/question.ts";
import * as wallets from "./wallet.ts";

/** Gives a function that puts the former settings back. */
function saveSettings({ configuration }: Invocation, changes: SettingChanges): () => void {
  const { settings, dotenvFiles = [] } = configuration();
  const path = dotenvFiles[0] ?? join(settings.home, ".env");
  const text = dotenvWith(path, changes);
  if (text === undefined) return () => {};
  const former = readDotenvText(path);
  saveDotenv(path, text);
  console.log(`Saved the settings in ${path}`);
  return () => {
    saveDotenv(path, former);
    console.log("Put the former settings back.");
  };
}

async function makeWallet(invocation: Invocation, name: string, canAsk: boolean): Promise<void> {
  const create = (): Promise<unknown> => wallets.create.run(invocation, name as never);
  try {
    await create();
  } catch (error) {
    // With no passphrase, the only setting that can be at fault is the keychain.
    if (!(error instanceof PurserError) || error.code !== "INVALID_SETTING") throw error;
    if (invocation.configuration().key.passphraseFile) throw error;
    const remedy = "Unlock it and run this again, or add --passphrase-file FILE, a file that holds a long passphrase.";
    if (!canAsk) throw new PurserError(error.code, error.message, remedy);
    console.log(error.message);
    const text = "A file that holds a long passphrase, to protect the wallet instead";
    const file = await fromTerminal({ text, suggested: "", parse: parsePassphraseFile });
    saveSettings(invocation, { PURSER_PASSPHRASE_FILE: file });
    await create();
  }
}

async function setUpWallet(invocation: Invocation, name: string, canAsk: boolean): Promise<void> {
  const { home } = invocation.configuration().settings;
  if (!walletNames(home).includes(name)) await makeWallet(invocation, name, canAsk);
  if (walletInUse(home) !== name) await wallets.use.run(invocation, name as never);
}

export async function run(invocation: Invocation, options: SetupOptions): Promise<number> {
  const canAsk = !options.yes && !!process.stdin.isTTY && !!process.stdout.isTTY;
  if (!canAsk && Object.keys(options).length === 0) {
    const remedy = "Answer with flags, as in purser setup --host cursor, or take the suggested answers with --yes.";
    throw new PurserError("INVALID_INPUT", "There is no terminal to ask in.", remedy);
  }
  // A host has none of this shell's settings, so they must not decide anything here.
  const { dotenv } = invocation;
  const env = newEntry(invocation).env ?? {};
  const asHost: Invocation = { dotenv, configuration: () => loadConfiguration({ env, dotenv }) };
  const { hosts, settings, wallet, limits } = await choose(
    canAsk ? fromTerminal : fromFlags,
    options,
    asHost.configuration(),
  );

  const undo = saveSettings(asHost, settings);
  try {
    if (wallet) await setUpWallet(asHost, wallet, canAsk);
  } catch (error) {
    // The hosts would otherwise start on the new network, with no wallet.
    undo();
    throw error;
  }
  if (limits) {
    const path = policyPath(asHost.configuration().settings.home);
    saveFile(path, asFileText({ limits: { USD: limits } }));
    console.log(`Saved the limits in ${path}`);
  }
  for (const { host, path } of hosts) installIn(invocation, host, path);

  console.log();
  const code = await examineAll(invocation, hosts);
  const titles = hosts.map(({ host }) => host.title).join(" and ");
  if (code !== 0) console.log("\nFix what failed, then run purser setup again.");
  else if (titles) console.log(`\nRestart ${titles}, and ask "What is my balance?"`);
  else console.log("\nPurser is in no host yet. Add it to one with purser install HOST.");
  printCommandHint();
  return code;
}
