import { type ErrorCode, PurserError } from "../../core/errors.ts";
import { counted, leaveOut, namedLines } from "./lines.ts";

const MOST_CAUSES = 8;
/** Any other error is the node's or ours, and says nothing about the row. */
const FAULTS_OF_A_ROW: ErrorCode[] = [
  "INVALID_INPUT",
  "UNSAFE_RECIPIENT",
  "TOKEN_RESTRICTED",
  "NOT_FOUND",
  "UNSUPPORTED",
];

export const isFaultOfRow = (error: unknown): error is PurserError =>
  error instanceof PurserError && FAULTS_OF_A_ROW.includes(error.code);

export function invalid(problem: string, remedy: string): never {
  throw new PurserError("INVALID_INPUT", problem, remedy);
}

/** Gathers what is wrong with a list, so that one answer names all of it. */
export class BadRows {
  private readonly faults: { line: number; error: PurserError }[] = [];

  get isEmpty(): boolean {
    return this.faults.length === 0;
  }

  /** Notes a row's fault, and throws any other error on. */
  add(line: number, error: unknown): void {
    if (!isFaultOfRow(error)) throw error;
    this.faults.push({ line, error });
  }

  assertNone(remedy?: string): void {
    const faults = this.faults.toSorted((a, b) => a.line - b.line);
    const [first] = faults;
    if (!first) return;
    const byCause = new Map<string, typeof faults>();
    for (const fault of faults) {
      const cause = `${fault.error.message} ${fault.error.remedy}`;
      if (!byCause.has(cause)) byCause.set(cause, []);
      byCause.get(cause)?.push(fault);
    }
    const shown = [...byCause].slice(0, MOST_CAUSES).map(([cause, rows]) => `- ${namedLines(rows)}: ${cause}`);
    const rest = [...byCause.values()].slice(MOST_CAUSES).flat();
    const problem = [
      `The list has ${counted(faults.length, "bad row")}:`,
      ...shown,
      ...(rest.length > 0 ? [`- also ${namedLines(rest)}.`] : []),
    ];
    const code = faults.every(({ error }) => error.code === first.error.code) ? first.error.code : "INVALID_INPUT";
    throw new PurserError(
      code,
      `${problem.join("\n")}\n`,
      remedy ?? `Correct ${faults.length === 1 ? "it" : "them"}, or ${leaveOut(faults)}.`,
    );
  }
}
