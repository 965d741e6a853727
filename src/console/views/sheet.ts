import { html } from "hono/html";
import { type Movement, type OwnerRequest, type RentDeposit, wordShare } from "../../owner/request.ts";
import {
  address,
  contactName,
  fact,
  figure,
  type Html,
  money,
  networkBadge,
  notes,
  sentence,
  timeLeft,
} from "./parts.ts";
import { historyBadge, type PaymentsView, paymentList } from "./payments.ts";
import { requestPage } from "./waiting.ts";

const SIGNS: Record<Movement["way"], string> = { out: "−", kept: "", in: "+" };
/** An amount with more characters than this is set smaller, so that it fits a phone on one line. */
const LONG_AMOUNT = 11;

function headline({ way, label, amount, unit, dollars, percentOfHolding }: Movement): Html {
  const aside = [dollars, percentOfHolding !== undefined && wordShare(percentOfHolding)].filter(Boolean).join(" · ");
  return html`<div class="movement ${way}">
    <h2>${label}</h2>
    <p class="amount ${amount.length > LONG_AMOUNT && "long"}">${SIGNS[way]}${figure(amount)} <small>${sentence(unit)}</small></p>
    ${aside && html`<p class="quiet">${aside}</p>`}
  </div>`;
}

const depositFact = (deposit: RentDeposit): Html =>
  fact("Deposit", html`${money(deposit)}<small>${sentence(deposit.about)}</small>`);

function recipientFacts({ payments: [only, ...more] }: OwnerRequest): Html | undefined {
  if (!only || more.length > 0) return undefined;
  return html`${fact("To", html`${contactName(only.contact)} ${address(only.to)}<small>${historyBadge(only)}</small>`)}${fact("They get", money(only))}`;
}

/** What the owner decides on. Every figure is from the simulation. */
export function sheet(request: OwnerRequest, view: PaymentsView): Html {
  const { operationId, approvalId, network, payments, tokens } = request;
  return html`<article class="card sheet">
    <header><h1>Approve this operation?</h1>${networkBadge(network)}</header>
    ${request.movements.map(headline)}
    <p class="summary">${sentence(request.summary)}</p>
    ${notes("warn", "It gives up control", request.controlGivenUp)}
    ${notes("warn", "Take care", request.warnings)}
    ${notes("info", "Why you are asked", request.reasons)}
    ${payments.length > 1 && paymentList(request, view)}
    <dl>
      ${recipientFacts(request)}
      ${tokens.map(({ mint, about }) => fact("Token", html`${address(mint)}<small>${sentence(about)}</small>`))}
      ${request.deposits.map(depositFact)}
      ${request.fee && fact("Network fee", money(request.fee))}
      ${fact("Can it be undone?", request.undoing)}
      ${fact("From", address(request.wallet))}
      ${fact("Asked by", html`<bdi>${request.caller}</bdi><small>${request.tool} · ${operationId}</small>`)}
    </dl>
    <form id="decision" class="decision" method="post" action="${requestPage({ id: operationId, approval: { id: approvalId } })}">
      <button name="decision" value="decline">Decline</button>
      <button name="decision" value="approve" class="primary" data-deliberate>Approve</button>
      <p>Nothing is signed yet. This request lapses in ${timeLeft(request.expiresAt)}.</p>
    </form>
  </article>`;
}
