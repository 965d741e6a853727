import { isAddress } from "./address.ts";
import { PurserError } from "./errors.ts";
import type { Network } from "./networks.ts";
import { cleanText } from "./untrusted.ts";

/** Stands for the native coin wherever a mint address could. */
export const SOL = "SOL";
export const WRAPPED_SOL = "So11111111111111111111111111111111111111112";
/** On mainnet, and on the sandbox. */
export const USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v";
export const USDC_DECIMALS = 6;

/** Limits and intents count wrapped SOL as SOL. */
export const asSpent = (token: string): string => (token === WRAPPED_SOL ? SOL : token);

/** Markets trade SOL in its wrapped form. */
export const tradedMint = (token: string): string => (token === SOL ? WRAPPED_SOL : token);

const EVERYWHERE = { WSOL: WRAPPED_SOL };

/** The only symbols that can name a token to spend. Anyone can put any symbol in a mint's metadata. */
const KNOWN: Partial<Record<Network, Record<string, string>>> = {
  mainnet: {
    ...EVERYWHERE,
    USDC,
    USDT: "Es9vMFrzaCERmJfrF4H2FYD4KCoNkY11McCe8BenwNYB",
    PYUSD: "2b1kV6DkPAnxd5ixfnxCpjxmKwqjjaYmCZfHsFu24GXo",
    JUP: "JUPyiwrYJFskUPiHa7hkeR8VUtAeFoSYbKedZNsDvCN",
    BONK: "DezXAZ8z7PnrnRJjz3wXBoRgixCa6xjnB7YaB1pPB263",
    JITOSOL: "J1toso1uCk3RLmjorhTtrVwY9HJ7X8V9yYac6Y7kGCPn",
  },
  sandbox: { ...EVERYWHERE, USDC },
  devnet: { ...EVERYWHERE, USDC: "4zMMC9srt5Ri5X14GAgXhaHii3GnPAEERYPJgZJDncDU" },
};

const knownOn = (network: Network): [string, string][] => Object.entries(KNOWN[network] ?? EVERYWHERE);

export const BUILT_IN_SYMBOLS: string[] = [SOL, ...knownOn("mainnet").map(([symbol]) => symbol)];

/** `SOL` and the mints that have a built-in symbol. */
export const builtInTokens = (network: Network): string[] => [SOL, ...knownOn(network).map(([, mint]) => mint)];

/** `SOL` or a mint; undefined for a symbol that this network's list lacks. */
export function findToken(network: Network, token: string): string | undefined {
  if (isAddress(token)) return token;
  const wanted = token.toUpperCase();
  return wanted === SOL ? SOL : knownOn(network).find(([symbol]) => symbol === wanted)?.[1];
}

export function resolveToken(network: Network, token: string): string {
  const found = findToken(network, token);
  if (found) return found;
  const symbols = [SOL, ...knownOn(network).map(([symbol]) => symbol)].join(", ");
  const elsewhere = findToken("mainnet", token)
    ? " It is one on mainnet, where a reading tool looks with network: mainnet."
    : "";
  const remedy = `Give its mint address. Only these symbols are built in here: ${symbols}.${elsewhere}`;
  throw new PurserError("INVALID_INPUT", `"${cleanText(token, 20)}" is not a known token on ${network}.`, remedy);
}

export function knownSymbol(network: Network, token: string): string | undefined {
  return token === SOL ? SOL : knownOn(network).find(([, mint]) => mint === token)?.[0];
}

/** Base units by token: `SOL` or a mint. Wrapped SOL counts as `SOL`. */
export type Units = Record<string, bigint>;

/** Adds amounts up as an intent counts them. */
export function spending(...amounts: [token: string, units: bigint][]): Units {
  const totals: Units = {};
  for (const [token, units] of amounts) totals[asSpent(token)] = (totals[asSpent(token)] ?? 0n) + units;
  return totals;
}
