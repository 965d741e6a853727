import { toCsv } from "../../core/csv.ts";
import { toKoinly } from "./koinly.ts";
import type { BalanceRow, EntryRow, Statement } from "./statement.ts";

export const FORMATS = ["csv", "xlsx", "json", "koinly"] as const;
export type Format = (typeof FORMATS)[number];

export const ENDINGS: Record<Format, string> = { csv: ".csv", xlsx: ".xlsx", json: ".json", koinly: ".csv" };

const ENTRY_COLUMNS = [
  "time",
  "kind",
  "token",
  "symbol",
  "amount",
  "valueUsd",
  "balance",
  "counterparty",
  "counterpartyName",
  "memo",
  "flag",
  "signature",
] as const;
const BALANCE_COLUMNS = ["token", "symbol", "opening", "moneyIn", "moneyOut", "fees", "closing"] as const;
const POSITION_COLUMNS = ["counterparty", "memo", "token", "balance"] as const;
const FIGURES: readonly string[] = ["amount", "valueUsd", "balance", ...BALANCE_COLUMNS.slice(2)];
/** A spreadsheet rounds a number to this many digits. */
const SPREADSHEET_DIGITS = 15;

type Line = Partial<Record<keyof EntryRow | keyof BalanceRow, string | null>>;

function linesOf({ entries, balances }: Statement): Line[] {
  const symbols = new Map(balances.map(({ token, symbol }) => [token, symbol]));
  return entries.map((entry) => Object.assign({ symbol: symbols.get(entry.token) }, entry));
}

const positionLines = ({ positions = [], until: time }: Statement): Line[] =>
  positions.flatMap(({ protocol, kind, address: counterparty, holdings, note }) => {
    const memo = [`${protocol} ${kind}`, note].filter(Boolean).join(", ");
    return holdings.map(({ token, amount }) => ({
      time,
      kind: "position",
      token,
      balance: amount,
      counterparty,
      memo,
    }));
  });

/** One table: the opening balances, the entries, the closing balances, the positions, and any reason not to rely on them. */
function asCsv(statement: Statement): string {
  const { balances, since, until, reasons } = statement;
  const ends = (kind: "opening" | "closing", time: string): Line[] =>
    balances.map((row) => ({ time, kind, token: row.token, symbol: row.symbol, balance: row[kind] }));
  const doubts = reasons.map((memo): Line => ({ kind: "incomplete", memo }));
  const closing = [...ends("closing", until), ...positionLines(statement)];
  const lines = [...ends("opening", since), ...linesOf(statement), ...closing, ...doubts];
  return toCsv([[...ENTRY_COLUMNS], ...lines.map((line) => ENTRY_COLUMNS.map((column) => line[column]))]);
}

/** Text goes into a text cell, which is never run. So does a figure that a spreadsheet would round. */
function cellOf(line: Line, column: keyof Line): string | number | null {
  const text = line[column] ?? null;
  const isExact = (figure: string): boolean => figure.replace(/^[-0.]+|\./g, "").length <= SPREADSHEET_DIGITS;
  return text !== null && FIGURES.includes(column) && isExact(text) ? Number(text) : text;
}

async function asWorkbook(statement: Statement): Promise<Uint8Array> {
  const { default: writeExcelFile } = await import("write-excel-file/node");
  const table = (columns: readonly (keyof Line)[], lines: Line[]): (string | number | null)[][] => [
    [...columns],
    ...lines.map((line) => columns.map((column) => cellOf(line, column))),
  ];
  const about = [
    ...(["owner", "network", "since", "until", "complete"] as const).map((name) => [name, String(statement[name])]),
    ...statement.reasons.map((reason) => ["reason", reason]),
    ...statement.notes.map((note) => ["note", note]),
  ];
  const wide = ENTRY_COLUMNS.map(() => ({ width: 22 }));
  return writeExcelFile([
    { sheet: "Balances", columns: wide, data: [...table(BALANCE_COLUMNS, statement.balances), [], ...about] },
    { sheet: "Entries", columns: wide, data: table(ENTRY_COLUMNS, linesOf(statement)), stickyRowsCount: 1 },
    ...(statement.positions
      ? [{ sheet: "Positions", columns: wide, data: table(POSITION_COLUMNS, positionLines(statement)) }]
      : []),
  ]).toBuffer();
}

export async function renderStatement(statement: Statement, format: Format): Promise<string | Uint8Array> {
  if (format === "xlsx") return asWorkbook(statement);
  if (format === "json") return `${JSON.stringify({ version: 1, ...statement }, null, 2)}\n`;
  return format === "csv" ? asCsv(statement) : toKoinly(statement);
}
