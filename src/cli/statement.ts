import { readTypedStatement, type Typed } from "../actions/books/typed-statement.ts";
import { withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { visibleLine } from "../core/untrusted.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Progress } from "../spend/caller.ts";
import { FORMATS, renderStatement } from "../tools/books/formats.ts";
import { assertNew, writeNewFile } from "../tools/books/new-file.ts";
import type { Statement } from "../tools/books/statement.ts";
import type { Invocation } from "./command.ts";

/** Reading goes on for as many rounds as make headway. */
const ROUND_MS = 5 * 60_000;

interface Options extends Typed {
  json?: boolean;
  csv?: boolean;
  koinly?: boolean;
  xlsx?: string;
}

function columns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: string[]): string => row.map((cell, at) => visibleLine(cell).padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

function asTables({ owner, network, since, until, complete, balances, entries }: Statement): string {
  const symbols = new Map(balances.map(({ token, symbol }) => [token, symbol ?? token]));
  const totals = balances.map(({ token, symbol = token, opening, moneyIn, moneyOut, fees, closing }) => [
    symbol,
    opening,
    moneyIn,
    moneyOut,
    fees,
    closing,
  ]);
  const lines = entries.map(({ time, kind, flag, amount, token, valueUsd, counterparty, counterpartyName, memo }) => [
    time ?? "",
    flag ? `${kind} (${flag})` : kind,
    amount,
    symbols.get(token) ?? token,
    valueUsd ?? "",
    counterpartyName ? `${counterparty} (${counterpartyName})` : (counterparty ?? ""),
    memo ?? "",
  ]);
  return [
    `${owner} on ${network}, ${since} to ${until}: ${complete ? "complete" : "NOT complete"}`,
    columns([["TOKEN", "OPENING", "IN", "OUT", "FEES", "CLOSING"], ...totals]),
    columns([["TIME", "KIND", "AMOUNT", "TOKEN", "USD", "COUNTERPARTY", "MEMO"], ...lines]),
  ].join("\n\n");
}

const showProgress: Progress = (message, done, total) => {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${message}${total ? ` (${done} of ${total})` : ""}`);
};

async function readToTheEnd(runtime: Runtime, input: Typed): Promise<Statement> {
  const caller = { id: "command line", progress: showProgress };
  for (let answers = 0; ; ) {
    const statement = await withWait(ROUND_MS, undefined, (wait) =>
      readTypedStatement(
        runtime.context(wait, caller, () => {}),
        input,
      ),
    ).finally(() => showProgress(""));
    if (!statement.unfinished) return statement;
    if (statement.unfinished.answers === answers)
      throw new PurserError("UPSTREAM_UNAVAILABLE", "The node has stopped answering.", "Run it again to carry on.");
    answers = statement.unfinished.answers;
  }
}

export async function run(invocation: Invocation, options: Options): Promise<void> {
  if (options.xlsx) assertNew(options.xlsx);
  const runtime = new Runtime(invocation.configuration());
  const statement = await readToTheEnd(runtime, options).finally(() => runtime.close());
  const format = FORMATS.find((name) => options[name]);
  const content = format ? await renderStatement(statement, format) : asTables(statement);
  if (options.xlsx) writeNewFile(options.xlsx, content);
  else console.log(String(content).trimEnd());
  for (const reason of statement.reasons) console.error(`Not complete: ${reason}`);
  for (const note of statement.notes) console.error(note);
}
