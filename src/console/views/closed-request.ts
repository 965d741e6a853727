import { html } from "hono/html";
import { summaryOf } from "../../owner/request.ts";
import { causeOf, type Status, standingOf } from "../../owner/standing.ts";
import type { Entry } from "../../spend/journal/journal.ts";
import { reportOf } from "../../spend/report.ts";
import { address, explorerLink, fact, type Html, networkBadge, sentence } from "./parts.ts";

const REPLACED = html`<article class="card sheet">
  <header><h1>No longer waiting</h1></header>
  <p role="status">Its terms changed, or it is gone. A new request needs a new decision.</p>
</article>`;

export function statusOf(entry: Entry | undefined, approvalId: string): Status | undefined {
  return entry?.operation.approval?.id === approvalId ? reportOf(entry).status : undefined;
}

/** What became of a request that can no longer be decided. */
export function closedRequest(entry: Entry | undefined, approvalId: string): Html {
  const status = statusOf(entry, approvalId);
  if (!entry || !status) return REPLACED;
  const { operation } = entry;
  const { signature, explorerUrl } = reportOf(entry);
  const { label, tone, meaning } = standingOf(status, operation.partlyDone);
  const cause = causeOf(entry);
  return html`<article class="card sheet">
    <header><h1 class="is-${tone}">${label}</h1>${networkBadge(operation.network)}</header>
    <p role="status">${meaning} ${cause && sentence(cause)}</p>
    <p class="summary">${sentence(summaryOf(operation))}</p>
    ${signature && html`<dl>${fact("Signature", address(signature))}</dl>`}
    ${explorerUrl && explorerLink(explorerUrl, "Open in the explorer")}
  </article>`;
}
