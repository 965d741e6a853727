import type { Chain } from "../../chain/rpc/connection.ts";
import { formatAmount, SOL_DECIMALS } from "../../core/amounts.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import { getTokenMetadata, type TokenMetadata } from "../metaplex/token-metadata.ts";
import { imitationWarning } from "../token/token-words.ts";
import { getTokens, scaleOf } from "../token/tokens.ts";
import { assetOf } from "./entries.ts";

/** A token that is an advertisement has a web address for a name. */
const LURE = /https?:|www\.|t\.me\/|\w\.(com|io|xyz|net|org|app|site|top)\b/i;

export interface TokenFacts {
  decimals(token: string): number;
  /** Without any multiplier, which changes with time and would keep the figures from adding up. */
  amount(units: bigint, token: string): string;
  /** From the built-in list only. */
  symbol(token: string): string | undefined;
  isScaled(token: string): boolean;
  /** It poses as a built-in token, or advertises a site. */
  isLure(token: string): boolean;
}

/** `known` are the decimals that transactions gave, which cover a mint that has since closed. */
export async function getTokenFacts(
  chain: Chain,
  tokens: Iterable<string>,
  known: ReadonlyMap<string, number>,
): Promise<TokenFacts> {
  const mints = [...tokens].filter((token) => assetOf(token) !== SOL);
  const [metadata, read, { network }] = await Promise.all([
    getTokenMetadata(chain, mints).catch(() => new Map<string, TokenMetadata>()),
    getTokens(chain, mints),
    chain.cluster(),
  ]);
  const decimals = (token: string): number =>
    assetOf(token) === SOL ? SOL_DECIMALS : (known.get(token) ?? read.get(token)?.decimals ?? 0);
  const unscaled = scaleOf(1);
  const lures = [...metadata].filter(
    ([, own]) => imitationWarning(network, own) || LURE.test(`${own.name} ${own.symbol}`),
  );
  const lureMints = new Set(lures.map(([mint]) => mint));
  return {
    decimals,
    amount: (units, token) => formatAmount(units, decimals(token)),
    symbol: (token) => knownSymbol(network, token),
    isScaled: (token) => (read.get(token)?.scale ?? unscaled) !== unscaled,
    isLure: (token) => lureMints.has(token),
  };
}
