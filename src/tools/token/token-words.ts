import type { TokenWords } from "../../chain/history/token-words.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { findToken, knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { cleanText, quoteStranger } from "../../core/untrusted.ts";
import { getTokenMetadata, type TokenMetadata } from "../metaplex/token-metadata.ts";
import { formatTokens, getTokens, plainToken } from "./tokens.ts";

const LONGEST_SYMBOL = 16;

export function imitationWarning(network: Network, metadata: TokenMetadata | undefined): string | undefined {
  if (!metadata || knownSymbol(network, metadata.mint)) return undefined;
  const claimed = cleanText(metadata.symbol.normalize("NFKC"), LONGEST_SYMBOL).replace(/[\s$]/g, "");
  const real = findToken(network, claimed);
  return real && `${metadata.mint} calls itself ${knownSymbol(network, real)} but is another token.`;
}

/** Reads the mints in one round trip. `decimals` are those that balances gave, for a mint that has since closed. */
export async function getTokenWords(
  chain: Chain,
  mints: readonly string[],
  decimals: ReadonlyMap<string, number> = new Map(),
): Promise<TokenWords> {
  // Without names, tokens are shown by their mints.
  const metadata = await getTokenMetadata(chain, mints).catch(() => new Map<string, TokenMetadata>());
  const [tokens, { network }] = await Promise.all([getTokens(chain, mints), chain.cluster()]);
  const amount = (units: bigint, token: string): string =>
    token === SOL ? formatSol(units) : formatTokens(units, tokens.get(token) ?? plainToken(decimals.get(token) ?? 0));
  function label(token: string): string {
    const own = metadata.get(token)?.symbol || metadata.get(token)?.name;
    return knownSymbol(network, token) ?? (own ? `${quoteStranger(own, LONGEST_SYMBOL)} (${token})` : `of ${token}`);
  }
  return {
    amount,
    label,
    phrase(units, token) {
      if (token !== SOL && !tokens.has(token) && !decimals.has(token)) return `${units} base units of ${token}`;
      return `${amount(units, token)} ${label(token)}`;
    },
    imitation: (token) => imitationWarning(network, metadata.get(token)),
  };
}
