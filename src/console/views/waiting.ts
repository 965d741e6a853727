import { html } from "hono/html";
import type { Operation } from "../../spend/journal/records.ts";
import { type Html, networkBadge, sentence } from "./parts.ts";

interface Request {
  id: string;
  approval?: { id: string };
}

const queryOf = ({ id, approval }: Request): URLSearchParams =>
  new URLSearchParams({ operation: id, approval: approval?.id ?? "" });

export const requestPage = (request: Request): string => `request?${queryOf(request)}`;

/** The waiting requests, but for the one that is on show. */
export function waitingList(waiting: Operation[], shownApprovalId?: string): Html {
  const items = waiting
    .filter(({ approval }) => approval?.id !== shownApprovalId)
    .map(
      (operation) => html`<li><a href="${requestPage(operation)}">
        <span>${sentence(operation.summary)}</span>${networkBadge(operation.network)}<b>Review</b>
      </a></li>`,
    );
  if (items.length === 0) return html``;
  return html`<h2>Waiting for you (${items.length})</h2><ul class="card waiting">${items}</ul>`;
}

/** The page's script keeps the list fresh, and reloads the page once the request on show has another status. */
export function live(list: Html, shown?: Request & { status: string }): Html {
  const source = shown ? `waiting?${queryOf(shown)}` : "waiting";
  return html`<section id="waiting" aria-live="polite" data-source="${source}" data-status="${shown?.status}">${list}</section>`;
}
