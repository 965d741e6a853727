import { STARTING_USD } from "../../console/policy-form.ts";
import { parseAmount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { hasKey, walletInUse } from "../../core/key-settings.ts";
import { type NamedNetwork, NETWORKS } from "../../core/networks.ts";
import type { Configuration } from "../../core/settings.ts";
import { toPath, Variables } from "../../core/variables.ts";
import { readPassphrase } from "../../keys/passphrase.ts";
import { checkNameIsFree, walletNames } from "../../keys/wallet-store.ts";
import { loadNative } from "../../sandbox/native.ts";
import { parsePolicyFile, policyPath, readPolicyText } from "../../spend/policy/load-policy.ts";
import { HostConfig } from "../install/host-config.ts";
import { configPathOf, findHost, HOSTS, type Host, isOnMachine } from "../install/hosts.ts";
import type { SettingChanges } from "./dotenv-file.ts";
import type { Answer } from "./question.ts";

export interface SetupOptions {
  host?: string[];
  network?: string;
  rpcUrl?: string;
  wallet?: string;
  passphraseFile?: string;
  perOperation?: string;
  perDay?: string;
  yes?: boolean;
}

export interface Choices {
  hosts: HostConfig[];
  settings: SettingChanges;
  /** The stored wallet to use, which is made if there is none of that name. */
  wallet?: string;
  /** In dollars, for a new policy. */
  limits?: { perOperation?: string; perDay?: string };
}

function refuse(problem: string, remedy: string): never {
  throw new PurserError("INVALID_INPUT", problem, remedy);
}

const isNone = (answer: string): boolean => /^(none|no)$/i.test(answer);
const configOf = (host: Host): HostConfig => new HostConfig(host, configPathOf(host, undefined));

function succeeds(work: () => unknown): boolean {
  try {
    return !!work();
  } catch {
    return false;
  }
}

function chooseHosts(answer: Answer, { host }: SetupOptions): Promise<HostConfig[]> {
  const found = HOSTS.filter((known) => isOnMachine(known));
  // A second run is for another network or wallet, and should not spread to hosts that were left out.
  const served = found.filter((known) => succeeds(() => configOf(known).entry));
  const names = (hosts: Host[]): string => hosts.map(({ name }) => name).join(", ");
  return answer({
    text: `Hosts to add Purser to (${found.length > 0 ? `found: ${names(found)}` : `none found; known: ${names(HOSTS)}`})`,
    given: host?.join(),
    suggested: names(served.length > 0 ? served : found) || "none",
    parse: (typed) => (isNone(typed) ? [] : [...new Set(typed.match(/[^\s,]+/g)?.map(findHost))].map(configOf)),
  });
}

/** Undefined keeps an endpoint whose network the settings do not name. */
function chooseNetwork(
  answer: Answer,
  { network, rpcUrl }: SetupOptions,
  { settings }: Configuration,
  hasSandbox: boolean,
): Promise<NamedNetwork | undefined> {
  const current = settings.network === "sandbox" && !hasSandbox ? "devnet" : settings.network;
  return answer({
    text: `Network: ${hasSandbox ? "sandbox (play money, on this machine), " : ""}devnet (test money) or mainnet`,
    given: network,
    suggested: current ?? "keep",
    parse(typed) {
      const name = typed.toLowerCase().replace(/-beta$/, "");
      if (name === "keep" && !current) return undefined;
      const chosen = NETWORKS.find((known) => known === name);
      if (!chosen) refuse("That is not a network.", `Use one of: ${NETWORKS.join(", ")}.`);
      if (chosen === "sandbox" && !hasSandbox) refuse("The sandbox does not run on this machine.", "Use devnet.");
      if (chosen === "sandbox" && rpcUrl) refuse("The sandbox takes no --rpc-url.", "Name the endpoint's --network.");
      return chosen;
    },
  });
}

function parseEndpoint(typed: string): string {
  if (isNone(typed)) return "";
  new Variables({ "The endpoint": typed }).urls("The endpoint");
  return typed.trim();
}

function chooseWallet(answer: Answer, given: string | undefined, home: string): Promise<string | undefined> {
  const stored = walletNames(home);
  return answer({
    text: `Wallet: a name for a new one, ${stored.map((name) => `${name}, `).join("")}or none to only read`,
    given,
    suggested: stored[0] ?? "main",
    parse(name) {
      if (isNone(name)) return undefined;
      if (!stored.includes(name)) checkNameIsFree(home, name);
      return name;
    },
  });
}

function parseDollars(typed: string): string | undefined {
  if (isNone(typed)) return undefined;
  const { isAll, text, unit } = parseAmount(typed.replace(/^\$/, ""), { allowZero: true });
  if (isAll || (unit && unit.toUpperCase() !== "USD")) refuse("A limit is in dollars.", "Give a number, or none.");
  return text;
}

/** With no policy, mainnet asks about everything. So a script gets limits only by naming them, and never new ones. */
async function chooseLimits(answer: Answer, options: SetupOptions, home: string): Promise<Choices["limits"]> {
  const policy = readPolicyText(home);
  const names = ["perDay", "perOperation"] as const;
  if (policy !== undefined) {
    const { USD } = parsePolicyFile(policy).limits;
    if (names.some((name) => options[name] !== undefined && parseDollars(options[name]) !== USD?.[name]))
      refuse(`${policyPath(home)} has other limits already.`, "Change them in purser console, or in that file.");
    return undefined;
  }
  const dollars = (name: (typeof names)[number], text: string): Promise<string | undefined> =>
    answer({ text, given: options[name], suggested: STARTING_USD.USD[name], unasked: "none", parse: parseDollars });
  const perDay = await dollars("perDay", "Dollars that may leave in a day unasked, or none to approve everything");
  if (perDay === undefined && options.perOperation === undefined) return undefined;
  const perOperation = await dollars("perOperation", "Dollars that one operation may take unasked");
  return (perDay ?? perOperation) ? { perOperation, perDay } : undefined;
}

export const parsePassphraseFile = (typed: string): string => {
  readPassphrase(toPath(typed));
  return toPath(typed);
};

/** Asks and checks everything, and writes nothing. */
export async function choose(
  answer: Answer,
  options: SetupOptions,
  configuration: Configuration,
  hasSandbox: boolean = succeeds(loadNative),
): Promise<Choices> {
  const { home, network: former, databaseUrl } = configuration.settings;
  const hosts = await chooseHosts(answer, options);
  const network = await chooseNetwork(answer, options, configuration, hasSandbox);

  const settings: SettingChanges = {};
  // The old endpoint serves the old network.
  if (network && network !== former) Object.assign(settings, { SOLANA_NETWORK: network, RPC_URL: "" });
  if (options.rpcUrl !== undefined || (network === "mainnet" && network !== former)) {
    const text = "Your own RPC endpoint, or none for the public one";
    settings.RPC_URL = await answer({ text, given: options.rpcUrl, suggested: "none", parse: parseEndpoint });
  }
  if (options.passphraseFile) settings.PURSER_PASSPHRASE_FILE = parsePassphraseFile(options.passphraseFile);

  const needsWallet = network !== "sandbox" && !hasKey(configuration.key) && !walletInUse(home);
  const wallet = needsWallet || options.wallet ? await chooseWallet(answer, options.wallet, home) : undefined;

  const namesLimits = (options.perDay ?? options.perOperation) !== undefined;
  if (namesLimits && databaseUrl) refuse("Replicas share one policy.", "Set its limits in purser console.");
  const needsLimits = namesLimits || (network === "mainnet" && !databaseUrl);
  return { hosts, settings, wallet, limits: needsLimits ? await chooseLimits(answer, options, home) : undefined };
}
