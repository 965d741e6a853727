export const NETWORKS = ["sandbox", "localnet", "devnet", "testnet", "mainnet"] as const;
export type NamedNetwork = (typeof NETWORKS)[number];

export const PUBLIC_NETWORKS = ["mainnet", "devnet", "testnet"] as const;
export type PublicNetwork = (typeof PUBLIC_NETWORKS)[number];

/** `unknown` is a cluster that we cannot name, on another machine. It is guarded like mainnet. */
export type Network = NamedNetwork | "unknown";

export const PUBLIC_RPC_URLS: Record<Exclude<NamedNetwork, "sandbox">, string> = {
  localnet: "http://127.0.0.1:8899",
  devnet: "https://api.devnet.solana.com",
  testnet: "https://api.testnet.solana.com",
  mainnet: "https://api.mainnet.solana.com",
};

export const GENESIS_HASHES = {
  mainnet: "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d",
  devnet: "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG",
  testnet: "4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY",
} as const;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

export function networkOf(genesisHash: string, url: URL): Network {
  const known = NETWORKS.find((name) => name in GENESIS_HASHES && Reflect.get(GENESIS_HASHES, name) === genesisHash);
  return known ?? (isLoopback(url.hostname) ? "localnet" : "unknown");
}

export function holdsRealMoney(network: Network): boolean {
  return network === "mainnet" || network === "unknown";
}

/** Only public clusters have an explorer; a link to any other would carry the node's URL. */
export function explorerUrl(network: Network, signature: string): string | undefined {
  if (!(network in GENESIS_HASHES)) return undefined;
  return `https://explorer.solana.com/tx/${signature}${network === "mainnet" ? "" : `?cluster=${network}`}`;
}
