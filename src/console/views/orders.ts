import { html } from "hono/html";
import type { AddressBook } from "../../core/address-book.ts";
import { counted } from "../../owner/money.ts";
import { isUnattended, nextRunAt, orderStanding, wordEvent, wordTally } from "../../owner/orders.ts";
import { callerName } from "../../owner/request.ts";
import { withNames } from "../../owner/tokens.ts";
import type { Listed, OrderPage } from "../../spend/orders/book.ts";
import type { OrderEvent } from "../../spend/orders/order.ts";
import { address, type Html, linkTo, sentence, statusBadge, time } from "./parts.ts";

export const ORDERS_A_PAGE = 50;

function watching(page: OrderPage): Html {
  const { lookedAt } = page;
  return html`<p class="note ${isUnattended(page) ? "warn" : "info"}">
    ${isUnattended(page) && html`<b>Nothing is running these orders.</b>`}
    Orders run only while Purser does: in an open host, or as <code>purser run</code>. This console runs none.
    ${lookedAt ? html`Purser last looked at ${time(lookedAt)} UTC.` : "Purser has not looked yet."}
  </p>`;
}

function entry({ order, events }: Listed, contacts: AddressBook): Html {
  const { id, network, state, obstacle, caller, mandate } = order;
  const named = (text: string): Html => sentence(withNames({ network, contacts }, text));
  const line = (event: OrderEvent): Html =>
    html`<p class="quiet">${time(event.time)} · ${named(wordEvent(event))}
      ${event.operationId && html`<a href="${linkTo("operation", { id: event.operationId })}">Details</a>`}</p>`;
  const [latest, earlier] = obstacle ? [undefined, events] : [events[0], events.slice(1)];
  const next = nextRunAt(order);
  const progress = [order.times > 1 && wordTally(order), next !== undefined && `next ${new Date(next).toISOString()}`];
  const facts = [network, caller && `asked by ${callerName(caller)}`, mandate && "approved by you", `order ${id}`];
  return html`<li id="order-${id}">
    <div>${statusBadge(orderStanding(order))}<small>${time(order.createdAt)}</small></div>
    <div>
      <p>${named(order.summary)}</p>
      ${progress.some(Boolean) && html`<p><b>${named(progress.filter(Boolean).join(" · "))}</b></p>`}
      ${obstacle && html`<p class="quiet">${named(obstacle.cause)}</p>`}
      ${latest && line(latest)}
      ${earlier.length > 0 && html`<details><summary>${counted(earlier.length, "earlier event")}</summary>${earlier.map(line)}</details>`}
      <small>Wallet ${address(order.wallet)} · ${facts.filter(Boolean).join(" · ")}</small>
      ${
        state === "active" &&
        html`<form class="links" method="post" action="orders">
          <button name="cancel" value="${id}">Cancel<span class="unseen"> order ${id}</span></button>
        </form>`
      }
    </div>
  </li>`;
}

export function orderList(page: OrderPage, offset: number, contacts: AddressBook): Html {
  const { listed, total } = page;
  const link = (label: string, from: number): Html =>
    html`<a href="${linkTo("orders", { from: String(from) })}">${label}</a>`;
  const list =
    listed.length > 0
      ? html`<ul class="card journal">${listed.map((one) => entry(one, contacts))}</ul>`
      : html`<p class="card quiet">No orders here. With the <code>orders</code> tools on, ask the assistant for a scheduled payment, a swap at a price or an alert.</p>`;
  return html`<div class="stack">${watching(page)}${list}<p class="links">
    ${offset > 0 && link("Previous", Math.max(0, offset - ORDERS_A_PAGE))}
    ${offset + ORDERS_A_PAGE < total && link("Next", offset + ORDERS_A_PAGE)}
  </p></div>`;
}
