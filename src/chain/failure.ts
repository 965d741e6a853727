import { quoteStranger } from "../core/untrusted.ts";
import type { ProgramError } from "./protocol.ts";
import type { Protocols } from "./protocols.ts";

const NO_FEE: ProgramError = { reason: "the fee payer has too little SOL for the fee", lacksFunds: true };

const TRANSACTION_ERRORS: Record<string, ProgramError> = {
  AccountNotFound: NO_FEE,
  InsufficientFundsForFee: NO_FEE,
  InsufficientFundsForRent: {
    reason: "an account would be left with less SOL than the rent minimum",
    lacksFunds: true,
  },
  BlockhashNotFound: { reason: "its blockhash has expired" },
};

export interface Failure extends ProgramError {
  /** The program that stopped, where one did and is known. */
  program?: string;
  /** That program's own code for the error. */
  code?: number;
}

const nameOf = (error: unknown): string =>
  typeof error === "string" ? error : (Object.keys(Object(error))[0] ?? "unknown");
const inWords = (name: string): string =>
  name
    .replace(/[^a-z]/gi, "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .slice(0, 80);

function unknownReason({ program, code }: Omit<Failure, "reason">, detail: unknown, logs: readonly string[]): string {
  const said = logs.map((line) => /(?:Error Message|^Program log: Error): (.+)/.exec(line)?.[1]).findLast(Boolean);
  const error = code === undefined ? inWords(nameOf(detail)) : `error ${code}`;
  return `${program ? `program ${program}` : "a program"} stopped with ${error}${said ? `: ${quoteStranger(said, 160)}` : ""}`;
}

/** What a transaction's `err` means. `programs` are those of its outer instructions, for when there are no logs. */
export function describeFailure(
  protocols: Protocols,
  error: unknown,
  logs: readonly string[] | null = null,
  programs: readonly string[] = [],
): Failure {
  const name = nameOf(error);
  if (name !== "InstructionError") return TRANSACTION_ERRORS[name] ?? { reason: inWords(name) };
  const [index, detail] = Object(error).InstructionError as [number | bigint, unknown];
  // The innermost program fails first, and the error code is its own.
  const failed = logs?.map((line) => /^Program (\w{32,44}) failed/.exec(line)?.[1]).find(Boolean);
  const custom: unknown = Object(detail).Custom;
  const [program, code] = [failed ?? programs[Number(index)], custom === undefined ? undefined : Number(custom)];
  const known = program && code !== undefined ? protocols.errorOf(program, code) : undefined;
  return { program, code, ...(known ?? { reason: unknownReason({ program, code }, detail, logs ?? []) }) };
}
