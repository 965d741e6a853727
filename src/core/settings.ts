import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import envPaths from "env-paths";
import { messageOf } from "./errors.ts";
import { hasKey, type KeySource, readKeySource } from "./key-settings.ts";
import { findNearMiss, type NearMiss } from "./near-miss.ts";
import { type NamedNetwork, NETWORKS, PUBLIC_RPC_URLS } from "./networks.ts";
import { PACKAGE_ROOT } from "./package.ts";
import { type HttpSettings, readHttpSettings, readTracing, type Tracing } from "./team-settings.ts";
import { readTextFile } from "./text-file.ts";
import { badSetting, type Environment, toPath, Variables } from "./variables.ts";

export type { Environment };

/** What handlers may see. The wallet's key is kept apart, in `KeySource`. */
export interface Settings {
  /** As configured; absent when only `RPC_URL` is set. The cluster's genesis hash has the last word. */
  network?: NamedNetwork;
  rpcUrls: URL[];
  /** Whether to keep to the public endpoints' request limits at the wallet's other endpoints too. */
  publicLimits: boolean;
  home: string;
  /** Whether the sandbox copies what it lacks from mainnet. */
  sandboxFork: boolean;
  toolsets?: string[];
  readOnly: boolean;
  /** A misspelt setting may have been a safeguard, so it makes the server read-only. */
  nearMiss?: NearMiss;
  waitMs: number;
  approval: "auto" | "page";
  openBrowser: boolean;
  /** A webhook that is told when something waits for the owner. */
  notifyUrl?: URL;
  /** What a tool may fetch although it is private or plain HTTP. */
  fetchOrigins: string[];
  filesDir?: string;
  plugins: string[];
  redactContacts: boolean;
  httpToken?: string;
  http: HttpSettings;
  tracing?: Tracing;
  databaseUrl?: string;
  apiKeys: { coingeckoDemo?: string; coingeckoPro?: string; jupiter?: string };
  baseUrls: { coingecko?: string; geckoterminal?: string; jupiter?: string; rugcheck?: string; dexscreener?: string };
  callsPerMinute: { coingecko?: number; jupiter?: number };
  /** Where each public cluster is read while the wallet is on another network. */
  mainnetRpcUrls: URL[];
  devnetRpcUrls: URL[];
  testnetRpcUrls: URL[];
}

export interface Configuration {
  settings: Settings;
  key: KeySource;
  /** The `.env` that was read, then any that it hides. */
  dotenvFiles?: string[];
}

const defaultHome = (): string => envPaths("purser", { suffix: "" }).data;

/** Never from the working directory: an IDE starts us inside other people's repositories. */
function findDotenvFiles(env: Environment, named: string | undefined): string[] {
  if (named) return [toPath(named)];
  const home = new Variables(env).path("PURSER_HOME") ?? defaultHome();
  return [...new Set([home, PACKAGE_ROOT])].map((folder) => join(folder, ".env")).filter(existsSync);
}

function readDotenv(path: string | undefined): Environment {
  if (!path) return {};
  try {
    return parse(readTextFile(path));
  } catch (error) {
    badSetting(`The settings file ${path}`, `cannot be read (${messageOf(error)})`, "Check its path and permissions.");
  }
}

function readNetwork(variables: Variables): Pick<Settings, "network" | "rpcUrls"> {
  const named = variables.choice("SOLANA_NETWORK", [...NETWORKS, "mainnet-beta"]);
  const network = named === "mainnet-beta" ? "mainnet" : named;
  const rpcUrls = variables.urls("RPC_URL");
  if (rpcUrls.length > 0) {
    if (network === "sandbox") badSetting("RPC_URL", "is set, but SOLANA_NETWORK is sandbox", "Unset one of them.");
    return { network, rpcUrls };
  }
  if (!network || network === "sandbox") return { network: "sandbox", rpcUrls };
  return { network, rpcUrls: [new URL(PUBLIC_RPC_URLS[network])] };
}

/** A path or a wildcard is refused, since the owner would take it for a narrower or wider rule than it is. */
function toOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !text.includes("*")) return url.origin;
  badSetting("PURSER_FETCH_ORIGINS", "has an entry that is not an origin", "Write each like http://127.0.0.1:4021.");
}

export function loadConfiguration(options: { env?: Environment; dotenv?: string } = {}): Configuration {
  const env = options.env ?? process.env;
  const dotenvFiles = findDotenvFiles(env, options.dotenv);
  const dotenv = readDotenv(dotenvFiles[0]);
  const variables = new Variables(env, dotenv);
  const settings: Settings = {
    ...readNetwork(variables),
    publicLimits: variables.flag("RPC_PUBLIC_LIMITS") ?? false,
    home: variables.path("PURSER_HOME") ?? defaultHome(),
    sandboxFork: variables.flag("PURSER_SANDBOX_FORK") ?? false,
    toolsets: variables.list("PURSER_TOOLSETS"),
    readOnly: variables.flag("PURSER_READ_ONLY") ?? false,
    waitMs: (variables.number("PURSER_WAIT_SECONDS", 0.1, 3600) ?? 45) * 1000,
    approval: variables.choice("PURSER_APPROVAL", ["auto", "page"]) ?? "auto",
    openBrowser: variables.flag("PURSER_OPEN_BROWSER") ?? true,
    notifyUrl: variables.url("PURSER_NOTIFY_URL", ["https:", "http:"]),
    fetchOrigins: (variables.list("PURSER_FETCH_ORIGINS") ?? []).map(toOrigin),
    filesDir: variables.path("PURSER_FILES_DIR"),
    plugins: (variables.list("PURSER_PLUGINS") ?? []).map(toPath),
    redactContacts: variables.flag("PURSER_REDACT_CONTACTS") ?? false,
    httpToken: variables.secret("PURSER_HTTP_TOKEN"),
    http: readHttpSettings(variables),
    tracing: readTracing(variables),
    databaseUrl: variables.url("PURSER_DATABASE_URL", ["postgres:", "postgresql:"])?.href,
    apiKeys: {
      coingeckoDemo: variables.secret("COINGECKO_DEMO_API_KEY"),
      coingeckoPro: variables.secret("COINGECKO_PRO_API_KEY"),
      jupiter: variables.secret("JUPITER_API_KEY"),
    },
    baseUrls: {
      coingecko: variables.baseUrl("COINGECKO_BASE_URL"),
      geckoterminal: variables.baseUrl("GECKOTERMINAL_BASE_URL"),
      jupiter: variables.baseUrl("JUPITER_BASE_URL"),
      rugcheck: variables.baseUrl("RUGCHECK_BASE_URL"),
      dexscreener: variables.baseUrl("DEXSCREENER_BASE_URL"),
    },
    callsPerMinute: {
      coingecko: variables.number("COINGECKO_CALLS_PER_MINUTE", 1, 100_000),
      jupiter: variables.number("JUPITER_CALLS_PER_MINUTE", 1, 100_000),
    },
    mainnetRpcUrls: variables.urls("MAINNET_RPC_URL"),
    devnetRpcUrls: variables.urls("DEVNET_RPC_URL"),
    testnetRpcUrls: variables.urls("TESTNET_RPC_URL"),
  };
  const key = readKeySource(variables, settings.home, settings.network === "sandbox");
  // Last, once every setting has been asked for.
  const nearMiss = findNearMiss(variables.names, env, dotenv);
  return { settings: nearMiss ? { ...settings, readOnly: true, nearMiss } : settings, key, dotenvFiles };
}

/** The sandbox makes its own wallet; anywhere else, no key means read-only. */
export function hasWallet({ settings, key }: Configuration): boolean {
  return settings.network === "sandbox" || hasKey(key);
}

/** The variables whose names match, for a program that must not inherit the rest. */
export function pickEnvironment(names: RegExp): Environment {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));
}
