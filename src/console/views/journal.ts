import { html } from "hono/html";
import type { PurserError } from "../../core/errors.ts";
import type { FilterName, TypedFilter } from "../../owner/filter.ts";
import { logLine } from "../../owner/log-line.ts";
import { counted } from "../../owner/money.ts";
import { wordPayout } from "../../owner/payout.ts";
import { causeOf, STANDINGS, standingOf, wordDecision } from "../../owner/standing.ts";
import { type Naming, withNames } from "../../owner/tokens.ts";
import { matchingPayments } from "../../spend/found.ts";
import type { Found } from "../../spend/journal/journal.ts";
import { JOURNAL_STATUSES, type OperationFilter } from "../../spend/outcome.ts";
import { choice, field } from "./fields.ts";
import { paymentRows, signatureLink } from "./operation.ts";
import { address, type Html, linkTo, sentence, statusBadge, time } from "./parts.ts";
import { requestPage } from "./waiting.ts";

/** Of the rows of one payout that a search has found. */
const ROWS_SHOWN = 5;

export function searchForm(typed: TypedFilter, errors: Map<FilterName, PurserError>): Html {
  const input = (name: FilterName, label: string, more: { placeholder?: string; kind?: "date" }): Html => {
    const error = errors.get(name);
    return field({
      id: name,
      name,
      label,
      value: typed[name],
      error: error && `${error.message} ${error.remedy}`,
      ...more,
    });
  };
  const statuses = JOURNAL_STATUSES.map((status): [string, string] => [status, STANDINGS[status].label]);
  return html`<form class="card search" action="journal" role="search">
    ${input("counterparty", "Address", { placeholder: "Who was paid" })}
    ${input("token", "Token", { placeholder: "USDC or a mint" })}
    ${choice("status", "Status", typed.status, [["", "Any"], ...statuses])}
    ${input("since", "From", { kind: "date" })}
    ${input("until", "To", { kind: "date" })}
    <button class="primary">Search</button>
  </form>`;
}

function entry(found: Found, filter: OperationFilter, naming: Naming): Html {
  const { operation, payments } = found;
  const line = logLine(found);
  const { status, network, operationId: id, fee, rent, caller, payout, signature } = line;
  const cause = causeOf(found);
  const rows = payments.length > 1 && filter.counterparty ? matchingPayments(found, filter) : [];
  const facts = [
    network,
    fee !== "0" && `fee ${fee} SOL`,
    rent && `rent deposit ${rent} SOL`,
    caller && `asked by ${caller}`,
    wordDecision(operation),
  ];
  const isOpen = status === "needs_approval" || status === "approved";
  return html`<li id="operation-${id}">
    <div>${statusBadge(standingOf(operation))}<small>${time(operation.createdAt)}</small></div>
    <div>
      <p>${sentence(withNames(naming, line.summary))}</p>
      ${payout && html`<p><b>${sentence(wordPayout(naming, payout))}</b></p>`}
      ${cause && html`<p class="quiet">${sentence(withNames(naming, cause))}</p>`}
      ${rows.length > 0 && paymentRows(naming, rows.slice(0, ROWS_SHOWN))}
      <small>Wallet ${address(line.wallet)} · ${facts.filter(Boolean).join(" · ")}</small>
      <p class="links">
        ${isOpen && html`<a href="${requestPage(operation)}">Review</a>`}
        <a href="${linkTo("operation", { id })}">${payments.length > 1 ? `All ${counted(payments.length, "payment")}` : "Details"}</a>
        ${signature && !payout && signatureLink(network, signature)}
      </p>
    </div>
  </li>`;
}

export function journalList(found: Found[], filter: OperationFilter, namingOf: (one: Found) => Naming): Html {
  if (found.length === 0) return html`<p class="card quiet">No operations here.</p>`;
  return html`<ul class="card journal">${found.map((one) => entry(one, filter, namingOf(one)))}</ul>`;
}
