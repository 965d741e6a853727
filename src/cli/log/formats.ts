import { toCsv } from "../../core/csv.ts";
import { SOL } from "../../core/known-tokens.ts";
import { visibleLine } from "../../core/untrusted.ts";
import type { LogLine } from "../../owner/log-line.ts";
import { wordPayout } from "../../owner/payout.ts";
import type { Change, PaymentRow } from "../../spend/outcome.ts";

/** An operation, with those of its payments that the search asked about. */
export interface Line extends LogLine {
  payments: (Omit<PaymentRow, "key"> & { contact?: string })[];
}

/** Written piece by piece, so that a long journal is never held whole. */
export interface Format {
  /** Comes before the first line. */
  head: string;
  line(line: Line, isFirst: boolean): string;
  tail: string;
  /** All that is written when there is no line. */
  empty: string;
}

type Columns<Row> = Record<string, (row: Row) => string | undefined>;

const own = ({ changes, wallet }: LogLine): Change[] => changes.filter(({ owner }) => owner === wallet);

const OPERATION_COLUMNS: Columns<LogLine> = {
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
  decider: ({ decider }) => decider,
};

const PAYMENT_COLUMNS: Columns<[LogLine, Line["payments"][number]]> = {
  time: ([{ time }]) => time,
  operationId: ([{ operationId }]) => operationId,
  status: ([, { status }]) => status,
  network: ([{ network }]) => network,
  wallet: ([{ wallet }]) => wallet,
  tool: ([{ tool }]) => tool,
  to: ([, { to }]) => to,
  token: ([, { token }]) => token,
  amount: ([, { amount }]) => amount,
  signature: ([, { signature }]) => signature,
  caller: ([{ caller }]) => caller,
  contact: ([, { contact }]) => contact,
};

function csv<Row>(columns: Columns<Row>, rowsOf: (line: Line) => Row[]): Format {
  const head = toCsv([Object.keys(columns)]);
  const cells = (row: Row): (string | undefined)[] => Object.values(columns).map((read) => read(row));
  return {
    head,
    line: (line) => toCsv(rowsOf(line).map(cells), { bom: false }),
    tail: "",
    empty: head,
  };
}

export const OPERATIONS_CSV: Format = csv(OPERATION_COLUMNS, (line) => [line]);
export const PAYMENTS_CSV: Format = csv(PAYMENT_COLUMNS, (line) =>
  line.payments.map((payment): [LogLine, Line["payments"][number]] => [line, payment]),
);

/** `JSON.stringify` lets through characters that a terminal obeys. */
function inertJson(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(value, null, 2);
  return json.replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]/gu, (found) => found.split("").map(escaped).join(""));
}

export const JSON_ARRAY: Format = {
  head: "[\n",
  line: (line, isFirst) => `${isFirst ? "" : ",\n"}${inertJson(line).replace(/^/gm, "  ")}`,
  tail: "\n]\n",
  empty: "[]\n",
};

const tableRow = (time: string, id: string, status: string, network: string, text: string): string =>
  `${time.padEnd(19)}  ${id.padEnd(16)}  ${status.padEnd(14)}  ${network.padEnd(8)}  ${visibleLine(text)}\n`;

export const TABLE: Format = {
  head: tableRow("TIME (UTC)", "OPERATION", "STATUS", "NETWORK", "SUMMARY"),
  line({ time, operationId, status, network, summary, reason, payout, payments }) {
    const asides = status === "confirmed" ? [] : [payout && wordPayout({ network }, payout), reason];
    const [only] = payments.length === 1 ? payments : [];
    const named = only?.contact ? summary.replace(only.to, (to) => `${to} (contact "${only.contact}")`) : summary;
    const text = [named, ...asides.flatMap((aside) => (aside ? `[${aside}]` : []))].join(" ");
    return tableRow(time.slice(0, 19).replace("T", " "), operationId, status, network, text);
  },
  tail: "",
  empty: "The journal has no operations that match.\n",
};
