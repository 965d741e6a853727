import { quoteStranger } from "../core/untrusted.ts";
import { type AnchorError, type LoggedFailure, readFailure } from "./program-logs.ts";
import type { ProgramError } from "./protocol.ts";
import type { Protocols } from "./protocols.ts";

const NO_FEE: ProgramError = { reason: "the fee payer has too little SOL for the fee", lacksFunds: true };
export const NO_PROGRAM: ProgramError & { remedy: string } = {
  reason: "it calls a program that is not on this network",
  remedy:
    "Check the network. On the sandbox, the owner can set PURSER_SANDBOX_FORK=true to copy mainnet's programs, or run purser sandbox load ADDRESS FILE.so.",
};

const TRANSACTION_ERRORS: Record<string, ProgramError> = {
  AccountNotFound: NO_FEE,
  InsufficientFundsForFee: NO_FEE,
  InsufficientFundsForRent: {
    reason: "an account would be left with less SOL than the rent minimum",
    lacksFunds: true,
  },
  ProgramAccountNotFound: NO_PROGRAM,
  InvalidProgramForExecution: NO_PROGRAM,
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

/** How a transaction ran, as far as the node says. */
export interface Trace {
  logs?: readonly string[] | null;
  /** The compute units that it used. */
  units?: bigint | null;
  /** Those of its outer instructions, for when there are no logs. */
  programs?: readonly string[];
}

/** A transaction that runs out has used every unit, so what it used is what it had. */
function outOfUnits(who: string, units: bigint | undefined, unitsLeft: bigint | undefined): ProgramError {
  const had = units ?? unitsLeft;
  const share = unitsLeft !== undefined && unitsLeft !== had ? `, with ${unitsLeft} left for that program` : "";
  return {
    reason: `it ran out of compute units in ${who}${had === undefined ? "" : ` (it had ${had}${share})`}`,
    remedy: "Build it with a higher compute unit limit, or do less at once.",
  };
}

function wordAnchorError({ name, message, account, source, compared }: AnchorError): string {
  return [
    ` ${quoteStranger(name)}: ${quoteStranger(message, 160)}`,
    account && `, caused by account ${quoteStranger(account)}`,
    compared.length === 2 && `, comparing ${compared.map((value) => quoteStranger(value)).join(" with ")}`,
    source && `, at ${quoteStranger(source, 120)}`,
  ]
    .filter(Boolean)
    .join("");
}

function unknownReason(who: string, code: number | undefined, detail: string, logged?: LoggedFailure): string {
  if (logged?.panic) return `${who} panicked at ${quoteStranger(logged.panic, 240)}`;
  const stopped = `${who} stopped with ${code === undefined ? inWords(detail) : `error ${code}`}`;
  if (logged?.anchor) return stopped + wordAnchorError(logged.anchor);
  // This one error stands for every way in which the virtual machine stops a program, and only the log says which.
  const said = logged?.error ?? (detail === "ProgramFailedToComplete" ? logged?.ending : undefined);
  return said ? `${stopped}: ${quoteStranger(said, 160)}` : stopped;
}

/** What a transaction's `err` means. */
export function describeFailure(protocols: Protocols, error: unknown, { logs, units, programs }: Trace = {}): Failure {
  const name = nameOf(error);
  if (name !== "InstructionError") return TRANSACTION_ERRORS[name] ?? { reason: inWords(name) };
  const [index, detail] = Object(error).InstructionError as [number | bigint, unknown];
  const logged = readFailure(logs ?? []);
  const custom: unknown = Object(detail).Custom;
  const [program, code] = [
    logged?.program ?? programs?.[Number(index)],
    custom === undefined ? undefined : Number(custom),
  ];
  const who = program ? `program ${program}` : "a program";
  if (logged?.isOutOfUnits || detail === "ComputationalBudgetExceeded")
    return { program, ...outOfUnits(who, units ?? undefined, logged?.unitsLeft) };
  const known = program && code !== undefined ? protocols.errorOf(program, code) : undefined;
  return { program, code, ...(known ?? { reason: unknownReason(who, code, nameOf(detail), logged) }) };
}
