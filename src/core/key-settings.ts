import { existsSync } from "node:fs";
import { join } from "node:path";
import { type HostedSigner, readHostedSigner } from "./signer-settings.ts";
import { readTextFile } from "./text-file.ts";
import { badSetting, type Variables } from "./variables.ts";

/** The first account of a phrase, as Phantom derives it. */
export const PHANTOM_PATH = "m/44'/501'/0'/0'";

export interface KeySource {
  privateKey?: string;
  keypairPath?: string;
  derivationPath: string;
  /** The stored wallet to serve. */
  wallet?: { home: string; name: string };
  passphraseFile?: string;
  hosted?: HostedSigner;
}

export const walletsFolder = (home: string): string => join(home, "wallets");
export const inUsePath = (home: string): string => join(walletsFolder(home), "in-use");

/** The name that `purser wallet use` last chose. */
export function walletInUse(home: string): string | undefined {
  return (existsSync(inUsePath(home)) && readTextFile(inUsePath(home)).trim()) || undefined;
}

export const hasKey = (key: KeySource): boolean => !!(key.privateKey || key.keypairPath || key.wallet || key.hosted);

export function readKeySource(variables: Variables, home: string, isSandbox: boolean): KeySource {
  const choices = {
    SOLANA_PRIVATE_KEY: variables.secret("SOLANA_PRIVATE_KEY"),
    SOLANA_KEYPAIR_PATH: variables.path("SOLANA_KEYPAIR_PATH"),
    PURSER_WALLET: variables.text("PURSER_WALLET"),
    PURSER_SIGNER: variables.text("PURSER_SIGNER"),
  };
  const [first, second] = Object.entries(choices).flatMap(([name, value]) => (value ? name : []));
  if (first && second) badSetting(first, `and ${second} are both set`, "Unset one, so that the wallet is certain.");
  const name = first || isSandbox ? choices.PURSER_WALLET : walletInUse(home);
  return {
    privateKey: choices.SOLANA_PRIVATE_KEY,
    keypairPath: choices.SOLANA_KEYPAIR_PATH,
    derivationPath: variables.text("SOLANA_DERIVATION_PATH") ?? PHANTOM_PATH,
    wallet: name ? { home, name } : undefined,
    passphraseFile: variables.path("PURSER_PASSPHRASE_FILE"),
    hosted: readHostedSigner(variables),
  };
}
