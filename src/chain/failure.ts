import { JUPITER_PROGRAM, STAKE_PROGRAM, SYSTEM_PROGRAM, TOKEN_2022_PROGRAM, TOKEN_PROGRAM } from "../core/programs.ts";
import { quoteStranger } from "../core/untrusted.ts";

const NO_SOL = "there is not enough SOL";
const NO_TOKENS = "there are not enough tokens";
const NO_FEE = "the fee payer has too little SOL for the fee";
const NO_RENT = "an account would be left with less SOL than the rent minimum";

const TOKEN_ERRORS: Record<number, string> = {
  1: NO_TOKENS,
  3: "a token account is of another mint",
  4: "the signer is not the owner or authority",
  5: "the token's supply is fixed",
  11: "the account still holds tokens",
  14: "the amount overflows the supply",
  17: "a token account is frozen",
};

const PROGRAM_ERRORS: Record<string, Record<number, string>> = {
  [SYSTEM_PROGRAM]: { 0: "the account already exists", 1: NO_SOL },
  [TOKEN_PROGRAM]: TOKEN_ERRORS,
  [TOKEN_2022_PROGRAM]: TOKEN_ERRORS,
  [STAKE_PROGRAM]: { 12: "the stake is below the minimum delegation" },
  [JUPITER_PROGRAM]: { 6001: "the price moved past the slippage limit", 6024: NO_TOKENS },
};

const TRANSACTION_ERRORS: Record<string, string> = {
  AccountNotFound: NO_FEE,
  InsufficientFundsForFee: NO_FEE,
  InsufficientFundsForRent: NO_RENT,
  BlockhashNotFound: "its blockhash has expired",
};

export interface Failure {
  /** A clause in lower case. */
  reason: string;
  lacksFunds: boolean;
}

const nameOf = (error: unknown): string =>
  typeof error === "string" ? error : (Object.keys(Object(error))[0] ?? "unknown");
const inWords = (name: string): string =>
  name
    .replace(/[^a-z]/gi, "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .slice(0, 80);

function instructionReason(detail: unknown, program: string | undefined, logs: readonly string[]): string {
  const custom: unknown = Object(detail).Custom;
  const known = custom === undefined ? undefined : PROGRAM_ERRORS[program ?? ""]?.[Number(custom)];
  if (known) return known;
  const said = logs.map((line) => /(?:Error Message|^Program log: Error): (.+)/.exec(line)?.[1]).findLast(Boolean);
  const error = custom === undefined ? inWords(nameOf(detail)) : `error ${Number(custom)}`;
  return `${program ? `program ${program}` : "a program"} stopped with ${error}${said ? `: ${quoteStranger(said, 160)}` : ""}`;
}

/** A transaction's `err` in words. `programs` are those of its outer instructions, for when there are no logs. */
export function describeFailure(
  error: unknown,
  logs: readonly string[] | null = null,
  programs: readonly string[] = [],
): Failure {
  const name = nameOf(error);
  let reason = TRANSACTION_ERRORS[name] ?? inWords(name);
  if (name === "InstructionError") {
    const [index, detail] = Object(error).InstructionError as [number | bigint, unknown];
    // The innermost program fails first, and the error code is its own.
    const failed = logs?.map((line) => /^Program (\w{32,44}) failed/.exec(line)?.[1]).find(Boolean);
    reason = instructionReason(detail, failed ?? programs[Number(index)], logs ?? []);
  }
  return { reason, lacksFunds: [NO_SOL, NO_TOKENS, NO_FEE, NO_RENT].includes(reason) };
}
