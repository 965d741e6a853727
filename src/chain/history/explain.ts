import { formatSol } from "../../core/amounts.ts";
import { describeTransaction } from "./describe-transaction.ts";
import type { Landed } from "./landed.ts";
import { programsOf } from "./programs.ts";
import type { TokenWords } from "./token-words.ts";

export interface Explanation {
  signature: string;
  time: string | null;
  status: "confirmed" | "failed";
  summary: string;
  error?: string;
  fee: string;
  memo?: string;
  programs: string[];
}

export function explain(landed: Landed, words: TokenWords, viewer?: string): Explanation {
  const { signature, time, failure, memo } = landed;
  const sentence = describeTransaction(landed, { words, viewer, tense: failure ? "tried" : "did" });
  return {
    signature,
    time,
    status: failure ? "failed" : "confirmed",
    summary: failure ? `${sentence} It failed, and only the fee was paid.` : sentence,
    error: failure,
    fee: formatSol(landed.fee),
    memo,
    programs: programsOf(landed.transaction, landed.protocols),
  };
}

/** Warnings about tokens that moved under a borrowed symbol. */
export function imitationsIn({ changes }: Landed, words: TokenWords): string[] {
  return [...new Set(changes.flatMap(({ token }) => words.imitation(token) ?? []))];
}
