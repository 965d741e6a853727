import { generateMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { messageOf, PurserError } from "../core/errors.ts";
import { inUsePath, PHANTOM_PATH, walletInUse } from "../core/key-settings.ts";
import { saveFile } from "../core/save-file.ts";
import type { Configuration } from "../core/settings.ts";
import { loadPlainKey, type PlainKey, parseKey } from "../keys/plain-key.ts";
import { unlockWallet } from "../keys/stored-signer.ts";
import { encryptWallet } from "../keys/wallet-format.ts";
import { addWallet, checkNameIsFree, readWallet, walletNames } from "../keys/wallet-store.ts";
import { ask } from "./ask.ts";
import type { CommandModule } from "./command.ts";
import { readSecret } from "./wallet/read-secret.ts";

const FIRST_NAME = "main";

/** What stands between a wallet and a server that starts with these settings. */
function howToServe({ settings, key }: Configuration, name: string): string {
  const rival =
    (key.privateKey && "SOLANA_PRIVATE_KEY") ||
    (key.keypairPath && "SOLANA_KEYPAIR_PATH") ||
    (key.hosted && "PURSER_SIGNER");
  if (rival) {
    const first = walletInUse(settings.home) === name ? "" : `run purser wallet use ${name}, and `;
    const instead = settings.network === "sandbox" ? `set PURSER_WALLET=${name} in its place` : "remove that setting";
    return `${rival} wins over stored wallets. To serve this one, ${first}${instead}.`;
  }
  if (key.wallet && key.wallet.name !== name && key.wallet.name !== walletInUse(settings.home))
    return `PURSER_WALLET names another wallet. Set it to ${name} to serve this one.`;
  if (!key.wallet && settings.network === "sandbox")
    return `The sandbox keeps its own wallet. Set SOLANA_NETWORK, or PURSER_WALLET=${name}, to serve this one.`;
  if (key.wallet && key.wallet.name !== name) return `To serve it, run: purser wallet use ${name}`;
  return "Servers use it from their next start. To check a host, run: purser doctor HOST";
}

async function store({ settings: { home }, key }: Configuration, name: string, plain: PlainKey): Promise<void> {
  addWallet(home, name, await encryptWallet(plain, key.passphraseFile));
  if (!walletInUse(home)) saveFile(inUsePath(home), `${name}\n`);
  const secret = key.passphraseFile ? `the passphrase in ${key.passphraseFile}` : "a secret in the system's keychain";
  console.log(`Saved the wallet "${name}": ${plain.signer.address}\nIts key is encrypted with ${secret}.`);
}

export const create: CommandModule = {
  async run({ configuration }, name: string = FIRST_NAME) {
    const configured = configuration();
    checkNameIsFree(configured.settings.home, name);
    await store(configured, name, await parseKey("The new phrase", generateMnemonic(wordlist), PHANTOM_PATH));
    console.log(`Before you fund it, write down its phrase: purser wallet backup ${name}`);
    console.log(howToServe(configuration(), name));
  },
};

async function keyToImport({ key }: Configuration, fromSettings: boolean | undefined): Promise<PlainKey> {
  if (!fromSettings)
    return parseKey("The input", await readSecret("Seed phrase or secret key (hidden): "), key.derivationPath);
  const plain = await loadPlainKey(key);
  if (plain) return plain;
  const problem = "Neither SOLANA_PRIVATE_KEY nor SOLANA_KEYPAIR_PATH is set.";
  throw new PurserError("INVALID_SETTING", problem, "Leave out --from-settings, and type the key.");
}

export const importKey: CommandModule = {
  async run({ configuration }, given: string | undefined, { fromSettings }: { fromSettings?: boolean }) {
    const [configured, name] = [configuration(), given ?? FIRST_NAME];
    checkNameIsFree(configured.settings.home, name);
    await store(configured, name, await keyToImport(configured, fromSettings));
    if (fromSettings) console.log(`The plain copy is still there. Delete it after: purser wallet backup ${name}`);
    console.log(howToServe(configuration(), name));
  },
};

function describe(home: string, name: string): string {
  try {
    const { address, protection } = readWallet(home, name);
    return `${address.padEnd(44)}  ${protection.by}`;
  } catch (error) {
    return messageOf(error);
  }
}

export const list: CommandModule = {
  async run({ configuration }) {
    const { home } = configuration().settings;
    const [names, inUse] = [walletNames(home), walletInUse(home)];
    if (names.length === 0) console.log("There are no wallets. Make one with: purser wallet new");
    const width = Math.max(...names.map((name) => name.length));
    for (const name of names)
      console.log(`${name.padEnd(width)}  ${describe(home, name)}${name === inUse ? "  in use" : ""}`);
  },
};

export const use: CommandModule = {
  async run({ configuration }, name: string) {
    const { home } = configuration().settings;
    const { address } = readWallet(home, name);
    saveFile(inUsePath(home), `${name}\n`);
    console.log(`The wallet in use is "${name}": ${address}\n${howToServe(configuration(), name)}`);
  },
};

export const backup: CommandModule = {
  async run({ configuration }, given: string | undefined) {
    if (!process.stdin.isTTY || !process.stdout.isTTY) {
      const remedy = "The wallet's owner must run it in a terminal of their own.";
      throw new PurserError("FORBIDDEN", "A key is shown only in an interactive terminal.", remedy);
    }
    const { settings, key } = configuration();
    const name = given ?? key.wallet?.name ?? walletInUse(settings.home) ?? FIRST_NAME;
    const wallet = readWallet(settings.home, name);
    console.log(`Whoever sees the key of "${name}" (${wallet.address}) can take all that it holds.`);
    if ((await ask("Show it? Type yes: ")) !== "yes") return console.log("Nothing was shown.");
    const { secret } = await unlockWallet(wallet, key.passphraseFile);
    console.log(`\n${secret.key}\n`);
    if (secret.derivationPath && secret.derivationPath !== PHANTOM_PATH)
      console.log(`It needs SOLANA_DERIVATION_PATH=${secret.derivationPath}`);
    console.log("Write it down, then clear this terminal. purser wallet import takes it back.");
  },
};
