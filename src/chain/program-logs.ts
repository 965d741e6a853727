import { quoteStranger } from "../core/untrusted.ts";

// The runtime writes these lines. A program's own text always follows "Program log: ", so it cannot pose as one.
const INVOKED = /^Program \w{32,44} invoke \[\d+\]$/;
const SUCCEEDED = /^Program \w{32,44} success$/;
const FAILED = /^Program (\w{32,44}) failed: (.*)/s;
const CONSUMED = /^Program \w{32,44} consumed \d+ of (\d+) compute units$/;
const SAID = /^Program log: (.*)/s;

const OUT_OF_UNITS = /exceeded CUs meter|Computational budget exceeded|exceeded maximum number of instructions/i;
const ANCHOR_ERROR =
  /^(?:Anchor|Program)Error (?:thrown in (?<source>.{1,200}?)|caused by account: (?<account>.{1,100}?)|occurred)\. Error Code: (?<name>.{1,100}?)\. Error Number: \d+\. Error Message: (?<message>.*?)\.?$/s;
const COMPARED = /^(Left|Right):\s*(.*)/s;

const FIRST_LINES = 10;
const LAST_LINES = 30;
const LINE_LENGTH = 160;

export interface AnchorError {
  /** For a failed constraint, this names it: `ConstraintSeeds`. */
  name: string;
  message: string;
  account?: string;
  /** File and line. */
  source?: string;
  /** The two values that were to agree. */
  compared: string[];
}

/** What the logs say of the program that failed first. All text in it is that program's. */
export interface LoggedFailure {
  program: string;
  /** The runtime's own words for how it ended. */
  ending: string;
  isOutOfUnits: boolean;
  /** The compute units that were left when it was called. */
  unitsLeft?: bigint;
  anchor?: AnchorError;
  panic?: string;
  /** Its last line that begins with "Error". */
  error?: string;
}

function anchorErrorIn(said: string[]): AnchorError | undefined {
  const at = said.findLastIndex((line) => ANCHOR_ERROR.test(line));
  const { name, message = "", account, source } = ANCHOR_ERROR.exec(said[at] ?? "")?.groups ?? {};
  if (!name) return undefined;
  // An address goes on the line after its label.
  const compared = said.slice(at + 1).flatMap((line, index, after) => {
    const match = COMPARED.exec(line);
    return match ? match[2] || (after[index + 1] ?? []) : [];
  });
  return { name, message, account, source, compared: compared.slice(0, 2) };
}

/** The innermost program fails first. What programs that succeeded have logged is no cause, and is left out. */
export function readFailure(logs: readonly string[]): LoggedFailure | undefined {
  const calls: { said: string[]; unitsLeft?: bigint }[] = [{ said: [] }];
  for (const line of logs) {
    const call = calls.at(-1) ?? { said: [] };
    const [, program, ending = ""] = FAILED.exec(line) ?? [];
    if (program) {
      const { said, unitsLeft } = call;
      return {
        program,
        ending,
        isOutOfUnits: OUT_OF_UNITS.test(ending),
        unitsLeft,
        anchor: anchorErrorIn(said),
        panic: said.map((text) => /^panicked at (.+)/s.exec(text)?.[1]).findLast(Boolean),
        error: said.map((text) => /(?:^Error|Error Message): (.+)/s.exec(text)?.[1]).findLast(Boolean),
      };
    }
    if (INVOKED.test(line)) calls.push({ said: [] });
    else if (SUCCEEDED.test(line)) calls.pop();
    const [text, units] = [SAID.exec(line)?.[1], CONSUMED.exec(line)?.[1]];
    if (text !== undefined) call.said.push(text);
    if (units) call.unitsLeft = BigInt(units);
  }
  return undefined;
}

/** The start of the logs and their end, where a failure is. Each line is marked as a stranger's text. */
export function shownLogs(logs: readonly string[] | null | undefined): string[] {
  if (!logs) return ["The node gave no logs."];
  const quote = (lines: readonly string[]): string[] => lines.map((line) => quoteStranger(line, LINE_LENGTH));
  const leftOut = logs.length - FIRST_LINES - LAST_LINES;
  if (leftOut <= 1) return quote(logs);
  return [...quote(logs.slice(0, FIRST_LINES)), `${leftOut} lines are left out.`, ...quote(logs.slice(-LAST_LINES))];
}
