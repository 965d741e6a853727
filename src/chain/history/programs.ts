import { COMPUTE_BUDGET_PROGRAM, MEMO_PROGRAMS } from "../../core/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Protocols } from "../protocols.ts";
import type { Instruction, PlainTransaction } from "./decode-transaction.ts";

const LONGEST_MEMO = 200;

/** Setting the fee and writing a memo change no account, and any transaction may do them. */
export const isAside = ({ program }: Instruction): boolean =>
  program === COMPUTE_BUDGET_PROGRAM || MEMO_PROGRAMS.includes(program);

/** Every program that ran, outer ones first, by name or else by address. Setting the fee is not worth a mention. */
export function programsOf({ instructions, inner }: PlainTransaction, protocols: Protocols): string[] {
  const programs = [...instructions, ...inner].map(({ program }) => program);
  const worthNaming = programs.filter((program) => program !== COMPUTE_BUDGET_PROGRAM);
  return [...new Set(worthNaming.map((program) => protocols.programName(program) ?? program))];
}

/** As its writer sent it: clean it before showing it. */
export function memosOf({ instructions, inner }: PlainTransaction): string[] {
  const memos = [...instructions, ...inner].filter(({ program }) => MEMO_PROGRAMS.includes(program));
  return memos.map(({ data }) => data.toString()).filter(Boolean);
}

/** Its memos as one cleaned line, if it has any. Still a stranger's text. */
export function shownMemo(transaction: PlainTransaction): string | undefined {
  return cleanText(memosOf(transaction).join("; "), LONGEST_MEMO) || undefined;
}
