import { html } from "hono/html";
import { knownSymbol } from "../../core/known-tokens.ts";
import type { Operation } from "../../spend/journal/records.ts";
import type { Change } from "../../spend/outcome.ts";
import { toQuantity } from "../../spend/policy/quantity.ts";
import { address, figure, type Html } from "./parts.ts";
import { requestPage } from "./waiting.ts";

const PER_PAGE = 100;
/** Up to this many are simply listed. */
const FEW = 5;

export interface PaymentsView {
  /** Part of an address. */
  find: string;
  page: number;
}

const count = (number: number): string => number.toLocaleString("en");

function largestFirst(payments: Change[]): Change[] {
  return payments
    .map((payment) => ({ payment, size: toQuantity(payment.amount) }))
    .sort((a, b) => a.payment.token.localeCompare(b.payment.token) || Number(b.size - a.size))
    .map(({ payment }) => payment);
}

function table({ network }: Operation, shown: Change[], all: Change[]): Html {
  const isOneToken = all.every(({ token }) => token === all[0]?.token);
  const rows = shown.map(({ owner, token, amount }) => {
    const symbol = knownSymbol(network, token);
    return html`<tr>
      <td>${address(owner)}${!symbol && !isOneToken && html`<br><small>mint ${address(token)}</small>`}</td>
      <td class="number">${figure(amount)} ${symbol ?? "tokens"}</td>
    </tr>`;
  });
  return html`<table><thead><tr><th>To</th><th class="number">Gets</th></tr></thead><tbody>${rows}</tbody></table>`;
}

/** A large batch is searched and paged here, so that the browser never holds more than a page of it. */
export function paymentList(operation: Operation, payments: Change[], { find, page: asked }: PaymentsView): Html {
  if (payments.length <= FEW) return table(operation, payments, payments);

  const found = largestFirst(payments.filter(({ owner }) => owner.toLowerCase().includes(find.toLowerCase())));
  const page = Math.max(1, Math.min(Math.trunc(asked) || 1, Math.ceil(found.length / PER_PAGE)));
  const [start, end] = [(page - 1) * PER_PAGE, Math.min(page * PER_PAGE, found.length)];
  const link = (to: number, label: string): Html =>
    html`<a href="${requestPage(operation)}&${new URLSearchParams({ find, page: String(to) }).toString()}#payments">${label}</a>`;
  const place = `${count(start + 1)}–${count(end)} of ${count(found.length)}${find && " found"}, largest first`;
  return html`<section id="payments">
    <form class="row" action="request#payments" role="search">
      <h2>${count(payments.length)} payments</h2>
      <input type="hidden" name="operation" value="${operation.id}">
      <input type="hidden" name="approval" value="${operation.approval?.id}">
      <input type="search" name="find" value="${find}" placeholder="Part of an address" aria-label="Part of an address">
      <button>Find</button>
    </form>
    <div class="scroll" tabindex="0" role="region" aria-label="Payments">${table(operation, found.slice(start, end), payments)}</div>
    <p class="row quiet">
      <span>${found.length > 0 ? place : "No recipient matches."}</span>
      ${page > 1 && link(page - 1, "Previous")} ${end < found.length && link(page + 1, "Next")}
    </p>
  </section>`;
}
