import { html } from "hono/html";
import { summaryOf } from "../../owner/request.ts";
import type { Operation } from "../../spend/journal/records.ts";
import { type Html, networkBadge, sentence } from "./parts.ts";

interface Request {
  id: string;
  approval?: { id: string };
}

export const requestPage = ({ id, approval }: Request): string =>
  `request?${new URLSearchParams({ operation: id, approval: approval?.id ?? "" })}`;

/** Oldest first, so that a new request never moves the one that the owner is about to click. */
export function waitingList(newestFirst: Operation[]): Html {
  const items = newestFirst.toReversed().map(
    (operation) => html`<li id="waiting-${operation.id}"><a href="${requestPage(operation)}">
      <span>${sentence(summaryOf(operation))}</span>${networkBadge(operation.network)}<b>Review</b>
    </a></li>`,
  );
  if (items.length === 0) return html``;
  return html`<h2 aria-live="polite">Waiting for you (${items.length})</h2><ul class="card waiting">${items}</ul>`;
}
