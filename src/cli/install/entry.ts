import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGE_ROOT } from "../../core/package.ts";
import { loadConfiguration } from "../../core/settings.ts";
import { readPassphrase } from "../../keys/passphrase.ts";
import { readWallet } from "../../keys/wallet-store.ts";
import type { Invocation } from "../command.ts";
import { type Host, thisMachine } from "./hosts.ts";

/** How to start the server. */
export interface Entry {
  type?: "stdio";
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export const SERVER_PATH: string = join(PACKAGE_ROOT, "dist", "server.js");

/** They lead to a stored wallet, so an earlier entry gets them too. */
export const WALLET_VARIABLES: string[] = ["PURSER_WALLET", "PURSER_PASSPHRASE_FILE", "DBUS_SESSION_BUS_ADDRESS"];

/** Only where the home folder and the wallet are. No other setting is copied into a host's config, so no key is. */
function copiedVariables({ configuration }: Invocation): Record<string, string> {
  const { PURSER_HOME, XDG_DATA_HOME, PURSER_WALLET, PURSER_PASSPHRASE_FILE } = thisMachine().env;
  const env: Record<string, string> = {};
  if (PURSER_HOME) env.PURSER_HOME = configuration().settings.home;
  else if (XDG_DATA_HOME) env.XDG_DATA_HOME = XDG_DATA_HOME;
  if (!PURSER_WALLET && !PURSER_PASSPHRASE_FILE) return env;
  // Each is checked first, in case it holds the secret itself.
  const { wallet, passphraseFile } = configuration().key;
  if (PURSER_WALLET && wallet) {
    readWallet(wallet.home, wallet.name);
    env.PURSER_WALLET = wallet.name;
  }
  if (PURSER_PASSPHRASE_FILE && passphraseFile) {
    readPassphrase(passphraseFile);
    env.PURSER_PASSPHRASE_FILE = passphraseFile;
  }
  return env;
}

/** Linux's keychain is on the session's D-Bus, whose address most hosts do not pass on. */
export function keychainVariables(): Record<string, string> {
  const { DBUS_SESSION_BUS_ADDRESS } = thisMachine().env;
  return process.platform === "linux" && DBUS_SESSION_BUS_ADDRESS ? { DBUS_SESSION_BUS_ADDRESS } : {};
}

/** Whole paths, because a host has neither the shell's PATH nor its working directory. */
export function newEntry(invocation: Invocation, host?: Host): Entry {
  const { dotenv } = invocation;
  // The server expands a leading ~ by itself.
  const file = !dotenv || dotenv.startsWith("~") ? dotenv : resolve(dotenv);
  const env = { ...host?.env, ...copiedVariables(invocation), ...keychainVariables() };
  return {
    ...(host?.typed && { type: "stdio" }),
    command: process.execPath,
    args: [SERVER_PATH, ...dotenvArguments(file)],
    ...(Object.keys(env).length > 0 && { env }),
  };
}

export const dotenvArguments = (file: string | undefined): string[] => (file ? ["--dotenv", file] : []);

export function dotenvOf(args: string[] = []): string | undefined {
  const { dotenv } = parseArgs({ args, options: { dotenv: { type: "string" } }, strict: false }).values;
  return typeof dotenv === "string" ? dotenv : undefined;
}

/** The settings that this shell has and a host will not. Their names are whichever the settings module asks for. */
export function shellOnlySettings(dotenv: string | undefined): string[] {
  const { env } = thisMachine();
  const asked = new Set<string>();
  loadConfiguration({ env: new Proxy(env, { get: (_env, name: string) => asked.add(name) && env[name] }), dotenv });
  return [...asked].filter((name) => name !== "PURSER_HOME" && !WALLET_VARIABLES.includes(name) && env[name]);
}
