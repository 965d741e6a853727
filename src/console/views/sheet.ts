import { html } from "hono/html";
import { knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { Approval, Operation, Sheet } from "../../spend/journal/records.ts";
import type { Change } from "../../spend/outcome.ts";
import { address, figure, type Html, networkBadge, notes, sentence, timeLeft, tokenName } from "./parts.ts";
import { type PaymentsView, paymentList } from "./payments.ts";
import { live, requestPage } from "./waiting.ts";

function share(percent: number): Html {
  const words = `${percent === 0 ? "Under 0.01" : percent}% of the wallet's holding`;
  return html`<p class="share"><meter max="100" high="50" optimum="0" value="${percent}" aria-hidden="true"></meter>${words}</p>`;
}

function movement(network: Network, way: "out" | "in", line: Sheet["outflows"][number]): Html {
  const symbol = knownSymbol(network, line.token);
  return html`<div class="movement ${way}">
    <h2>${way === "out" ? "Leaves the wallet" : "Arrives, at least"}</h2>
    <p class="amount">${way === "out" ? "−" : "+"}${figure(line.amount)} <small>${symbol ?? "tokens"}</small></p>
    ${!symbol && html`<p>of mint ${address(line.token)}</p>`}
    ${line.percentOfHolding !== undefined && share(line.percentOfHolding)}
  </div>`;
}

function recipient(network: Network, { owner, token, amount }: Change): Html {
  return html`<div><dt>To</dt><dd>${address(owner)}</dd></div>
    <div><dt>They get</dt><dd>${figure(amount)} ${tokenName(network, token)}</dd></div>`;
}

/** What the owner decides on. Every figure is from the simulation. */
export function sheet(operation: Operation, view: PaymentsView, others: Html): Html {
  const { id, network, wallet, tool, caller, summary, warnings } = operation;
  const { reasons, expiresAt, sheet } = operation.approval as Required<Approval>;
  const { outflows, receives, payments, authorityChanges, fee } = sheet;
  const otherReasons = reasons.filter((reason) => !authorityChanges.includes(reason.slice(0, -1)));
  return html`<article class="card sheet">
    <header><h1>Approve this operation?</h1>${networkBadge(network)}</header>
    ${outflows.map((line) => movement(network, "out", line))}
    ${receives.map((line) => movement(network, "in", line))}
    <p class="summary">${sentence(summary)}</p>
    ${notes("warn", "It gives up control", authorityChanges)}
    ${notes("warn", "Take care", warnings)}
    ${notes("info", "Why you are asked", otherReasons)}
    ${payments.length > 1 && paymentList(operation, payments, view)}
    <dl>
      ${payments.length === 1 && payments.map((payment) => recipient(network, payment))}
      <div><dt>From</dt><dd>${address(wallet)}</dd></div>
      <div><dt>Network fee</dt><dd>${fee} SOL</dd></div>
      <div><dt>Tool</dt><dd>${tool}${caller && html`, by <bdi>${caller}</bdi>`}</dd></div>
      <div><dt>Operation</dt><dd><code>${id}</code></dd></div>
    </dl>
    <form class="decision" method="post" action="${requestPage(operation)}">
      <button name="decision" value="decline">Decline</button>
      <button name="decision" value="approve" class="primary" data-deliberate>Approve</button>
      <p>Nothing is signed yet. This request lapses in ${timeLeft(expiresAt)}.</p>
    </form>
  </article>
  ${live(others, { ...operation, status: "needs_approval" })}`;
}
