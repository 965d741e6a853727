import type { TokenWords } from "./token-words.ts";

export interface Holding {
  owner: string;
  mint: string;
}

export interface Transfer {
  from: string;
  to: string;
  token: string;
  units: bigint;
}

/** One thing that a transaction does, in parts that can be put in any tense. */
export interface Step {
  actor: string;
  /** In the infinitive. */
  verb: string;
  object: string;
  /** `power` hands control to someone and is always told. `setup` is told only when nothing else happens. */
  weight?: "power" | "setup";
  /** What to call several of these: "token accounts". */
  plural?: string;
  transfer?: Transfer;
  /** It moves whatever one account holds when it runs into another, and names no amount. */
  sweep?: { from: string; to: string };
}

/** What is known about a transaction beyond the instruction in hand. */
export interface Scene {
  payer: string;
  /** Whose each token account is. */
  holdings: ReadonlyMap<string, Holding>;
  words: TokenWords;
}

export function transferStep(transfer: Transfer, { words }: Scene, actor: string = transfer.from): Step {
  const { from, to, token, units } = transfer;
  const source = actor === from ? "" : ` from ${from}`;
  return { actor, verb: "send", object: `${words.phrase(units, token)}${source} to ${to}`, transfer };
}
