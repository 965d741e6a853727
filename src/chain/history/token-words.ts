export interface TokenWords {
  /** Decimal text, as wallets show it. */
  amount(units: bigint, token: string): string;
  /** The amount and the token. Only a built-in symbol stands without its mint, since anyone can copy a symbol. */
  phrase(units: bigint, token: string): string;
  /** What follows the amount in a phrase. */
  label(token: string): string;
  /** A warning if the token's own metadata claims a built-in symbol. */
  imitation(token: string): string | undefined;
}

/** For decoding without a node, where only an instruction's typed fields matter. */
export const BASE_UNIT_WORDS: TokenWords = {
  amount: (units) => String(units),
  phrase: (units, token) => `${units} base units of ${token}`,
  label: (token) => `base units of ${token}`,
  imitation: () => undefined,
};
