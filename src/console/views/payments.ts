import { html } from "hono/html";
import { type OwnerRequest, type RequestedPayment, wordHistory, wordPayments } from "../../owner/request.ts";
import { address, contactName, type Html, linkTo, money } from "./parts.ts";

const PER_PAGE = 100;
/** Up to this many are simply listed. */
const FEW = 5;

export interface PaymentsView {
  /** Part of an address. */
  find: string;
  page: number;
}

const count = (number: number): string => number.toLocaleString("en");

export const historyBadge = (payment: RequestedPayment): Html =>
  html`<span class="badge ${payment.isPaidBefore ? "good" : "warn"}">${wordHistory(payment)}</span>`;

function rows(payments: RequestedPayment[]): Html {
  const items = payments.map(
    (payment) =>
      html`<li>${contactName(payment.contact)}${address(payment.to)}${historyBadge(payment)}<span class="gets">${money(payment)}</span></li>`,
  );
  return html`<ul class="payments">${items}</ul>`;
}

/** A large batch is searched and paged here, so that the browser never holds more than a page of it. */
export function paymentList(request: OwnerRequest, { find, page: asked }: PaymentsView): Html {
  const { payments, operationId: operation, approvalId: approval } = request;
  const words = wordPayments(request);
  const heading = html`<div><h2>${words.count}</h2><small>${words.history}</small></div>`;
  if (payments.length <= FEW) return html`<section id="payments">${heading}${rows(payments)}</section>`;

  const found = payments.filter(({ to, contact = "" }) =>
    `${to} ${contact}`.toLowerCase().includes(find.toLowerCase()),
  );
  const page = Math.max(1, Math.min(Math.trunc(asked) || 1, Math.ceil(found.length / PER_PAGE)));
  const [start, end] = [(page - 1) * PER_PAGE, Math.min(page * PER_PAGE, found.length)];
  const link = (to: number, label: string): Html =>
    html`<a href="${linkTo("request", { operation, approval, find, page: String(to) })}#payments">${label}</a>`;
  const place = `${count(start + 1)}–${count(end)} of ${count(found.length)}${find && " found"}, largest first`;
  return html`<section id="payments">
    <form class="row" action="request#payments" role="search">
      ${heading}
      <input type="hidden" name="operation" value="${operation}">
      <input type="hidden" name="approval" value="${approval}">
      <input type="search" name="find" value="${find}" size="16" placeholder="Part of an address" aria-label="Part of an address">
      <button>Find</button>
    </form>
    <div class="scroll" tabindex="0" role="region" aria-label="Payments">${rows(found.slice(start, end))}</div>
    <p class="row quiet">
      <span>${found.length > 0 ? place : "No recipient matches."}</span>
      ${page > 1 && link(page - 1, "Previous")} ${end < found.length && link(page + 1, "Next")}
    </p>
  </section>`;
}
