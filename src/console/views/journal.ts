import { html } from "hono/html";
import { explorerUrl } from "../../core/networks.ts";
import type { LogLine } from "../log-line.ts";
import { address, explorerLink, type Html, sentence } from "./parts.ts";

const TONES: Partial<Record<LogLine["status"], string>> = {
  confirmed: "good",
  needs_approval: "warn",
  approved: "warn",
  pending: "warn",
  failed: "bad",
  refused: "bad",
};

function signatures({ network, transactions }: LogLine): Html {
  const signed = transactions.flatMap(({ signature, state }) => {
    if (!signature) return [];
    const url = explorerUrl(network, signature);
    const shown = url ? explorerLink(url, address(signature)) : address(signature);
    return html`<small>${shown} ${state !== "confirmed" && state}</small>`;
  });
  return signed.length > 1
    ? html`<details><summary>${signed.length} transactions</summary>${signed}</details>`
    : html`${signed}`;
}

function entry(line: LogLine): Html {
  const { time, status, summary, reason, network, operationId, fee, decidedBy, caller } = line;
  const facts = [
    network,
    `operation ${operationId}`,
    fee !== "0" && `fee ${fee} SOL`,
    caller && `called by ${caller}`,
    decidedBy && `decided at the ${decidedBy}`,
  ];
  return html`<li>
    <div>
      <span class="badge ${TONES[status]}">${status.replace("_", " ")}</span>
      <small><time datetime="${time}">${time.slice(0, 16).replace("T", " ")} UTC</time></small>
    </div>
    <div>
      <p>${sentence(summary)}</p>
      ${reason && html`<small>${sentence(reason)}</small>`}
      <small>${facts.filter(Boolean).join(" · ")}</small>
      ${signatures(line)}
    </div>
  </li>`;
}

export function journalPage(lines: LogLine[], page: number, hasOlder: boolean): Html {
  return html`<h1>Journal</h1>
    ${lines.length > 0 ? html`<ul class="card journal">${lines.map(entry)}</ul>` : html`<p>No operations here.</p>`}
    <p class="row quiet">
      <span>Every wallet and network, newest first. <code>purser log --csv</code> exports it.</span>
      ${page > 1 && html`<a href="journal?page=${page - 1}">Newer</a>`}
      ${hasOlder && html`<a href="journal?page=${page + 1}">Older</a>`}
    </p>`;
}
