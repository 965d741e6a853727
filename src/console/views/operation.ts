import { html } from "hono/html";
import { explorerUrl, type Network } from "../../core/networks.ts";
import { logLine } from "../../owner/log-line.ts";
import { counted, moneyOf } from "../../owner/money.ts";
import { wordPayout } from "../../owner/payout.ts";
import { callerName } from "../../owner/request.ts";
import { causeOf, STANDINGS, standingOf, wordDecision } from "../../owner/standing.ts";
import { type Naming, shortAddress, withNames } from "../../owner/tokens.ts";
import type { Found } from "../../spend/journal/journal.ts";
import type { PaymentRow } from "../../spend/outcome.ts";
import {
  address,
  contactName,
  explorerLink,
  fact,
  type Html,
  linkTo,
  money,
  networkBadge,
  notes,
  sentence,
  statusBadge,
  time,
} from "./parts.ts";

interface RowsView {
  rows: PaymentRow[];
  next?: string;
  isFirst: boolean;
  counterparty?: string;
}

/** Nothing where the network has no explorer. */
export function signatureLink(network: Network, signature: string): Html | undefined {
  const url = explorerUrl(network, signature);
  return url ? explorerLink(url, `Explorer ${shortAddress(signature)}`) : undefined;
}

export function paymentRows(naming: Naming, rows: PaymentRow[]): Html {
  const items = rows.map(
    (row) => html`<li>
      ${contactName(naming.contacts?.nameOf(row.to))}${address(row.to)}${statusBadge(STANDINGS[row.status])}
      ${row.signature && html`<small>${signatureLink(naming.network, row.signature)}</small>`}
      <span class="gets">${money(moneyOf(naming, row))}</span>
    </li>`,
  );
  return html`<ul class="payments">${items}</ul>`;
}

function paymentSection({ operation: { id }, payments }: Found, naming: Naming, view: RowsView): Html {
  const { rows, next, isFirst, counterparty } = view;
  const link = (after: string | undefined, label: string): Html =>
    html`<a href="${linkTo("operation", { id, counterparty, after })}#payments">${label}</a>`;
  return html`<section id="payments" class="card stack">
    <form class="row" action="operation#payments" role="search">
      <h2>${counted(payments.length, "payment")}</h2>
      <input type="hidden" name="id" value="${id}">
      <input type="search" name="counterparty" value="${counterparty}" size="16" placeholder="A whole address" aria-label="Recipient's address">
      <button>Find</button>
    </form>
    ${rows.length > 0 ? paymentRows(naming, rows) : html`<p class="quiet">No recipient matches.</p>`}
    ${(next || !isFirst) && html`<p class="links">${!isFirst && link(undefined, "First")} ${next && link(next, "Next")}</p>`}
  </section>`;
}

/** Where an operation stands and what it cost. `actions` come last. */
export function outcomeCard(found: Found, naming: Naming, actions?: Html): Html {
  const { operation } = found;
  const { summary, network, wallet, fee, rent, payout, signature, explorerUrl, warnings } = logLine(found);
  const { label, tone, meaning } = standingOf(operation);
  const [cause, decision] = [causeOf(found), wordDecision(operation)];
  const named = (text: string): string => withNames(naming, text);
  const sol = (amount: string): Html => money(moneyOf(naming, { token: "SOL", amount }));
  return html`<article class="card sheet">
    <header><h1 class="is-${tone}">${label}</h1>${networkBadge(network)}</header>
    <p role="status">${meaning} ${cause && sentence(named(cause))}</p>
    <p class="summary">${sentence(named(summary))}</p>
    ${payout && html`<p class="progress"><progress max="${payout.all.rows}" value="${payout.paid.rows}" aria-label="Rows paid"></progress><b>${sentence(wordPayout(naming, payout))}</b></p>`}
    ${notes("warn", "Take care", warnings.map(named))}
    <dl>
      ${fact("From", address(wallet))}
      ${fee !== "0" && fact("Network fee", sol(fee))}
      ${rent && fact("Rent deposit", sol(rent))}
      ${fact("Asked by", html`<bdi>${callerName(operation.caller)}</bdi><small>${time(operation.createdAt)} UTC · ${operation.tool} · ${operation.id}</small>`)}
      ${decision && fact("Decision", `It was ${decision}`)}
      ${signature && !payout && fact("Signature", html`${address(signature)}${explorerUrl && html`<small>${explorerLink(explorerUrl, "Open in the explorer")}</small>`}`)}
    </dl>
    ${actions}
  </article>`;
}

export const operationPage = (found: Found, naming: Naming, view: RowsView): Html =>
  html`${outcomeCard(found, naming)}${found.payments.length > 1 && paymentSection(found, naming, view)}`;
