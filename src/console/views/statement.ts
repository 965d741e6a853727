import { html } from "hono/html";
import type { Typed } from "../../actions/books/typed-statement.ts";
import type { Format } from "../../tools/books/formats.ts";
import type { EntryRow, Statement } from "../../tools/books/statement.ts";
import { field } from "./fields.ts";
import { address, figure, type Html, linkTo, notes, success, time } from "./parts.ts";

const ROWS_SHOWN = 200;
const DOWNLOADS: Record<Format, string> = { xlsx: "Excel", csv: "CSV", json: "JSON", koinly: "Koinly" };

export function statementForm(asked: Typed): Html {
  const input = (name: keyof Typed, label: string, more: { placeholder?: string; kind?: "date" }): Html =>
    field({ id: name, name, label, value: asked[name], ...more });
  return html`<form class="card search" action="statement">
    ${input("owner", "Address", { placeholder: "This wallet" })}
    ${input("token", "Token", { placeholder: "All" })}
    ${input("since", "From", { kind: "date" })}
    ${input("until", "To", { kind: "date" })}
    <button class="primary">Show</button>
  </form>`;
}

function table(caption: string, headings: string[], rows: (Html | string)[][]): Html {
  return html`<section class="card ledger" tabindex="0" aria-label="${caption}"><h2>${caption}</h2><table>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell, column) => html`<td data-heading="${headings[column]}">${cell}</td>`)}</tr>`)}</tbody>
  </table></section>`;
}

const signed = (amount: string): Html => html`${amount.startsWith("-") && "−"}${figure(amount.replace("-", ""))}`;

function entryCells(entry: EntryRow, tokenOf: (token: string) => Html | string): (Html | string)[] {
  const { kind, flag, amount, token, valueUsd, counterparty, counterpartyName, memo } = entry;
  // A planted address is not put where it could be copied.
  const party = flag ? html`<span class="badge warn">${flag}</span>` : counterparty && address(counterparty);
  return [
    entry.time ? time(Date.parse(entry.time)) : "",
    kind,
    signed(amount),
    tokenOf(token),
    valueUsd === null ? "" : signed(valueUsd),
    html`${counterpartyName && html`<b>${counterpartyName}</b> `}${party}${memo && html`<br><bdi class="stranger">«${memo}»</bdi>`}`,
  ];
}

export function statementView(statement: Statement, asked: Typed): Html {
  const { owner, network, complete, reasons, balances, entries } = statement;
  if (statement.unfinished)
    return html`${notes("info", "Still reading", reasons)}<p><a href="${linkTo("statement", asked)}">Carry on</a></p>`;
  const symbols = new Map(balances.map(({ token, symbol }) => [token, symbol]));
  const tokenOf = (token: string): Html | string => symbols.get(token) ?? address(token);
  const totals = balances.map(({ token, opening, moneyIn, moneyOut, fees, closing }) => [
    tokenOf(token),
    ...[opening, moneyIn, moneyOut, fees, closing].map(signed),
  ]);
  const links = Object.entries(DOWNLOADS).map(
    ([format, label]) => html`<a href="${linkTo("statement", { ...asked, format })}">Download ${label}</a>`,
  );
  const caption = entries.length > ROWS_SHOWN ? `The first ${ROWS_SHOWN} of ${entries.length} entries` : "Entries";
  const rows = entries.slice(0, ROWS_SHOWN).map((entry) => entryCells(entry, tokenOf));
  return html`<p>${address(owner)} on ${network}, up to ${time(Date.parse(statement.until))} UTC</p>
    ${complete ? success("Complete: it agrees with the chain.") : notes("warn", "Not complete", reasons)}
    ${notes("info", "Dollar values", statement.notes)}
    <p class="links">${links}</p>
    ${table("Balances", ["Token", "Opening", "In", "Out", "Fees", "Closing"], totals)}
    ${rows.length > 0 && table(caption, ["Time", "Kind", "Amount", "Token", "Dollars", "Other party"], rows)}`;
}
