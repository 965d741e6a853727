import type { Amount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL, tradedMint } from "../../core/known-tokens.ts";
import { formatTokens, type Token, tokenLabel, toTokenUnits } from "../token/tokens.ts";

/** One side of a swap. For SOL, `token` is the wrapped mint under the symbol SOL. */
export interface Side {
  /** `SOL` or a mint. */
  id: string;
  token: Token;
}

export interface Pair {
  from: Side;
  to: Side;
}

export async function readPair(
  input: { from: string; to: string },
  readToken: (mint: string) => Promise<Token>,
  names = "from and to",
): Promise<Pair> {
  const [from, to] = [resolveToken("mainnet", input.from), resolveToken("mainnet", input.to)];
  if (tradedMint(from) === tradedMint(to)) {
    const remedy = from === to ? "Name two different tokens." : "Use wrap_sol or unwrap_sol (toolset token-admin).";
    throw new PurserError("INVALID_INPUT", `${names} are the same token.`, remedy);
  }
  const read = async (id: string): Promise<Side> => {
    const token = await readToken(tradedMint(id));
    return { id, token: id === SOL ? { ...token, symbol: SOL } : token };
  };
  const [sold, bought] = await Promise.all([read(from), read(to)]);
  return { from: sold, to: bought };
}

export const BPS = 10_000n;

/** Rounded down, so that it holds whichever way the program rounds. */
export function minimumOf(expected: bigint, slippageBps: number): bigint {
  return (expected * (BPS - BigInt(slippageBps))) / BPS;
}

export const show = (units: bigint, { token }: Side): string => `${formatTokens(units, token)} ${tokenLabel(token)}`;

/** The base units to sell, of which a scaled token's smallest amount can be none. */
export function unitsToSell(amount: Amount, { token }: Side): bigint {
  const units = toTokenUnits(amount, token);
  if (units > 0n) return units;
  throw new PurserError("INVALID_INPUT", "The amount is less than one base unit.", "Give a larger amount.");
}
