import { stringify } from "csv-stringify/sync";
import { type LogLine, logLine } from "../console/log-line.ts";
import { SOL } from "../core/known-tokens.ts";
import { visibleLine } from "../core/untrusted.ts";
import type { Change } from "../spend/outcome.ts";
import type { Invocation } from "./command.ts";
import { withJournal } from "./owner.ts";

const TABLE_ROWS = 50;
const ALL = 1e9;

const own = ({ changes, wallet }: LogLine): Change[] => changes.filter(({ owner }) => owner === wallet);

const COLUMNS: Record<string, (line: LogLine) => string | undefined> = {
  time: ({ time }) => time,
  operationId: ({ operationId }) => operationId,
  status: ({ status }) => status,
  network: ({ network }) => network,
  wallet: ({ wallet }) => wallet,
  tool: ({ tool }) => tool,
  summary: ({ summary }) => summary,
  fee: ({ fee }) => fee,
  solChange: (line) => own(line).find(({ token }) => token === SOL)?.amount ?? "0",
  tokenChanges: (line) =>
    own(line)
      .flatMap(({ token, amount }) => (token === SOL ? [] : `${token} ${amount}`))
      .join(" | "),
  signatures: ({ transactions }) => transactions.flatMap(({ signature }) => signature ?? []).join(" "),
  reason: ({ reason }) => reason,
  decidedBy: ({ decidedBy }) => decidedBy,
  caller: ({ caller }) => caller,
};

/** A negative amount stays a number. Where the separator is a semicolon, a cell can also begin after one. */
function cell(text: string): { value: string; escape_formulas: boolean } {
  const value = visibleLine(text).replace(/;(?=[ "]*[=+\-@])/g, ";'");
  return { value: value.trim(), escape_formulas: !/^-\d+(\.\d+)?$/.test(value) };
}

function asCsv(lines: LogLine[]): string {
  const rows = lines.map((line) => Object.values(COLUMNS).map((read) => read(line)));
  return stringify([Object.keys(COLUMNS), ...rows], { bom: true, cast: { string: cell } });
}

/** `JSON.stringify` lets through characters that a terminal obeys. */
function asJson(lines: LogLine[]): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(lines, null, 2);
  return `${json.replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]/gu, (found) => found.split("").map(escaped).join(""))}\n`;
}

function asTable(lines: LogLine[]): string {
  if (lines.length === 0) return "The journal has no operations.\n";
  const row = (time: string, id: string, status: string, network: string, text: string): string =>
    `${time.padEnd(19)}  ${id.padEnd(16)}  ${status.padEnd(14)}  ${network.padEnd(8)}  ${visibleLine(text)}\n`;
  const rows = lines.map(({ time, operationId, status, network, summary, reason }) => {
    const text = reason && status !== "confirmed" ? `${summary} [${reason}]` : summary;
    return row(time.slice(0, 19).replace("T", " "), operationId, status, network, text);
  });
  return row("TIME (UTC)", "OPERATION", "STATUS", "NETWORK", "SUMMARY") + rows.join("");
}

export async function run(
  invocation: Invocation,
  { json, csv, limit = json || csv ? ALL : TABLE_ROWS }: { json?: boolean; csv?: boolean; limit?: number },
): Promise<void> {
  const entries = await withJournal(invocation, (journal) => journal.entries(limit + 1));
  const format = json ? asJson : csv ? asCsv : asTable;
  // Unlike a bare write, the console does not fail when a reader such as `head` has had enough.
  console.log(format(entries.slice(0, limit).map(logLine)).slice(0, -1));
  if (entries.length > limit) console.error(`These are the newest ${limit}; --limit shows more.`);
}
