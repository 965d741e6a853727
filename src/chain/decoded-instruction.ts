import type { TokenWords } from "./history/token-words.ts";
import type { Protocols } from "./protocols.ts";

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

/**
 * - `move`: moves, makes or destroys assets, and the accounts show all of it.
 * - `handover`: gives someone a power, or gives one up. It is always told.
 * - `governance`: uses a power and moves nothing, so no limit would notice it.
 * - `setup`: prepares an account or tidies one. It is told only when nothing else happens.
 */
export const INSTRUCTION_KINDS = ["move", "handover", "governance", "setup"] as const;

/** One thing that a transaction does, in parts that can be put in any tense. No decision rests on the words. */
export interface Clause {
  actor: string;
  /** In the infinitive. */
  verb: string;
  /** The verb's past tense, where it is irregular. */
  past?: string;
  object: string;
  /** What to call several of these: "token accounts". */
  plural?: string;
  kind?: (typeof INSTRUCTION_KINDS)[number];
  transfer?: Transfer;
}

/** The payer makes up whatever rent the owner's account lacks when the instruction runs, which names no amount. */
export interface TopUp {
  account: string;
  owner: string;
  payer: string;
}

export interface DecodedInstruction extends Clause {
  kind: (typeof INSTRUCTION_KINDS)[number];
  /** The account over which a `handover` gives a power. Default: the instruction's first. A `setup` that uses a power names it too. */
  subject?: string;
  /** It moves whatever one account holds when it runs into another, and names no amount. */
  sweep?: { from: string; to: string };
  /** The token account that it opens. */
  opens?: Holding & { account: string };
  topsUp?: TopUp;
  /** An account that it spends from on the actor's signature, though nothing in that account names the actor. */
  spendsFrom?: string;
  /** Where the actor may be a multisig: those who would sign for it. */
  cosigners?: string[];
}

/** What is known about a transaction beyond the instruction in hand. */
export interface Scene {
  payer: string;
  /** Whose each token account is. */
  holdings: ReadonlyMap<string, Holding>;
  words: TokenWords;
  protocols: Protocols;
}

export function decodedTransfer(transfer: Transfer, { words }: Scene, actor = transfer.from): DecodedInstruction {
  const { from, to, token, units } = transfer;
  const source = actor === from ? "" : ` from ${from}`;
  return { kind: "move", actor, verb: "send", object: `${words.phrase(units, token)}${source} to ${to}`, transfer };
}
