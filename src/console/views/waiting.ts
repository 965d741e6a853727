import { html } from "hono/html";
import { summaryOf } from "../../owner/request.ts";
import type { Operation } from "../../spend/journal/records.ts";
import { type Html, linkTo, networkBadge, sentence } from "./parts.ts";

interface Request {
  id: string;
  approval?: { id: string };
}

export const requestPage = ({ id, approval }: Request): string =>
  linkTo("request", { operation: id, approval: approval?.id });

export const takeBackForm = (request: Request): Html =>
  html`<form method="post" action="${requestPage(request)}"><button name="decision" value="decline">Take back</button></form>`;

const about = (operation: Operation): Html =>
  html`<span>${sentence(summaryOf(operation))}${operation.caller && html` <small>Asked by <bdi>${operation.caller}</bdi></small>`}</span>${networkBadge(operation.network)}`;

/** Oldest first, so that a new request never moves the one that the owner is about to click. */
function list(id: string, heading: string, newestFirst: Operation[], row: (operation: Operation) => Html): Html {
  if (newestFirst.length === 0) return html``;
  const items = newestFirst
    .toReversed()
    .map((operation) => html`<li id="${id}-${operation.id}">${row(operation)}</li>`);
  return html`<section id="${id}" class="stack">
    <h2 aria-live="polite">${heading} (${items.length})</h2><ul class="card waiting">${items}</ul>
  </section>`;
}

export const waitingList = (waiting: Operation[]): Html =>
  list(
    "undecided",
    "Waiting for you",
    waiting,
    (one) => html`<a href="${requestPage(one)}">${about(one)}<b>Review</b></a>`,
  );

export const approvedList = (approved: Operation[]): Html =>
  list("unused", "Approved, and not yet sent", approved, (one) => html`<div>${about(one)}${takeBackForm(one)}</div>`);
