import { html } from "hono/html";
import type { Found } from "../../spend/journal/journal.ts";
import { type Operation, statusOf } from "../../spend/journal/records.ts";
import { outcomeCard } from "./operation.ts";
import { type Html, timeLeft } from "./parts.ts";
import { requestPage, takeBackForm } from "./waiting.ts";

function replaced(operation: Operation | undefined): Html {
  return html`<article class="card sheet">
    <header><h1>No longer waiting</h1></header>
    <p role="status">What it would do, or why you are asked, has changed, or it is gone. An answer to this page no longer counts.</p>
    ${operation?.approval && html`<a href="${requestPage(operation)}">See it as it stands now</a>`}
  </article>`;
}

/** What became of a request that no longer waits. */
export function closedRequest(found: Found | undefined, approvalId: string): Html {
  if (!found || found.operation.approval?.id !== approvalId) return replaced(found?.operation);
  const { operation } = found;
  const { network, approval } = operation;
  const takeBack =
    approval && statusOf(operation) === "approved"
      ? html`<div class="row"><small>The approval lapses in ${timeLeft(approval.expiresAt)}.</small>${takeBackForm(operation)}</div>`
      : undefined;
  return outcomeCard(found, { network, names: approval?.sheet?.tokens }, takeBack);
}
