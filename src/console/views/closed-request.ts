import { html } from "hono/html";
import type { Entry } from "../../spend/journal/journal.ts";
import type { OperationReport } from "../../spend/outcome.ts";
import { reportOf } from "../../spend/report.ts";
import { address, explorerLink, type Html, networkBadge, sentence } from "./parts.ts";
import { live } from "./waiting.ts";

type Standing = OperationReport["status"] | "replaced";

const WORDS: Partial<Record<Standing, [heading: string, next: string]>> = {
  approved: [
    "Approved",
    "Nothing is sent until the call is repeated, so tell the assistant to carry on. The approval works once, within 10 minutes.",
  ],
  declined: ["Declined", "This request will not be signed."],
  lapsed: ["Lapsed", "This request was not used in time, and will not be signed."],
  pending: ["Sent", "The network has not confirmed it yet."],
  confirmed: ["Confirmed", "It has landed."],
  failed: ["Failed", "It landed with an error, and the fee was paid."],
  replaced: ["No longer waiting", "Its terms changed, or it is gone. A new request needs a new decision."],
};

export function standingOf(entry: Entry | undefined, approvalId: string): Standing {
  return entry?.operation.approval?.id === approvalId ? reportOf(entry).status : "replaced";
}

/** What became of a request that can no longer be decided. */
export function closedRequest(entry: Entry | undefined, approvalId: string, others: Html): Html {
  const status = standingOf(entry, approvalId);
  const { summary, message, signature, explorerUrl, operationId = "" } = entry ? reportOf(entry) : {};
  const [heading, next] = WORDS[status] ?? ["Not completed", message];
  return html`<article class="card sheet">
    <header><h1 class="${status}">${heading}</h1>${entry && networkBadge(entry.operation.network)}</header>
    <p role="status">${next}</p>
    ${summary && html`<p class="summary">${sentence(summary)}</p>`}
    ${signature && html`<dl><div><dt>Signature</dt><dd>${address(signature)}</dd></div></dl>`}
    ${explorerUrl && explorerLink(explorerUrl, "Open in the explorer")}
  </article>
  ${live(others, { id: operationId, approval: { id: approvalId }, status })}`;
}
