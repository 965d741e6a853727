import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { Transfer } from "../decoded-instruction.ts";
import { transfersOf } from "./describe-transaction.ts";
import type { Landed } from "./landed.ts";
import type { TokenWords } from "./token-words.ts";

/** In base units: 0.0001 SOL, or a cent. Other tokens have no known worth, so only nothing at all is dust. */
export const DUST: Record<string, bigint> = {
  [SOL]: 100_000n,
  WSOL: 100_000n,
  USDC: 10_000n,
  USDT: 10_000n,
  PYUSD: 10_000n,
};
/** Wallets show an address's two ends. Two honest addresses share this many end characters once in two million. */
export const SHARED_ENDS = 4;

export interface Bait {
  warning: string;
  /** The addresses that the transaction would like to see copied. */
  addresses: string[];
}

function looksLike(address: string, other: string): boolean {
  const shared = (a: string[], b: string[]): number => a.findIndex((character, index) => character !== b[index]);
  const [a, b] = [[...address], [...other]];
  return address !== other && shared(a, b) + shared(a.toReversed(), b.toReversed()) >= SHARED_ENDS;
}

/** The owner, and those it chose to pay in these transactions. */
export function familiarAddresses(landed: readonly Landed[], owner: string, words: TokenWords): string[] {
  const signed = landed.filter(({ transaction }) => transaction.signers.includes(owner));
  const paid = signed.flatMap((one) => transfersOf(one, words)).filter(({ from }) => from === owner);
  return [...new Set([owner, ...paid.map(({ to }) => to)])];
}

/** Address poisoning: a stranger's transaction that plants an address in the owner's history. */
export function findBait(
  landed: Landed,
  owner: string,
  { familiar, network, words }: { familiar: readonly string[]; network: Network; words: TokenWords },
): Bait | undefined {
  if (landed.transaction.signers.includes(owner)) return undefined;
  const transfers = transfersOf(landed, words).filter(({ from, to }) => from === owner || to === owner);
  const others = transfers.map(({ from, to }) => (from === owner ? to : from));
  const addresses = others.filter((address) => !familiar.includes(address));
  if (addresses.length === 0) return undefined;

  const imitated = familiar.find((known) => addresses.some((address) => looksLike(address, known)));
  if (imitated)
    return {
      addresses,
      warning: `Likely address poisoning: the other party only looks like ${imitated}. Do not pay it.`,
    };
  const isDust = ({ token, units }: Transfer): boolean => units <= (DUST[knownSymbol(network, token) ?? ""] ?? 0n);
  if (!transfers.every(isDust)) return undefined;
  return { addresses, warning: "Dust from a stranger, often sent to get its address copied. Do not pay it." };
}
