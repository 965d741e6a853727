import { html } from "hono/html";
import { isAddress } from "../../core/address.ts";
import { knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { formatDollars } from "../../owner/money.ts";
import type { PolicyWords } from "../../owner/policy-words.ts";
import type { LimitsReport } from "../../spend/outcome.ts";
import { address, figure, type Html, notes, sentence } from "./parts.ts";

/** The part of `get_portfolio`'s result that is shown. */
export type Portfolio = {
  totalValueUsd?: number | null;
  totalHoldings: number;
  holdings: { token: string; amount: string; name?: string; valueUsd?: number | null; note?: string }[];
  stake?: { amount: string };
  unavailable: string[];
};

const strangersName = (name: string | undefined): Html =>
  html`<span>${name ? sentence(quoteStranger(name)) : "Token"}</span>`;

export function balances(network: Network, portfolio: Portfolio): Html {
  const { holdings, totalHoldings, totalValueUsd, stake, unavailable } = portfolio;
  const rows = holdings.map(({ token, amount, name, valueUsd, note }) => {
    const symbol = knownSymbol(network, token);
    return html`<div class="line">
      <p class="row">${symbol ? html`<b>${symbol}</b>` : strangersName(name)}<small>${typeof valueUsd === "number" && formatDollars(valueUsd)}</small>${figure(amount)}</p>
      ${!symbol && html`<small>${address(token)}</small>`}${note && html`<small>${sentence(note)}</small>`}
    </div>`;
  });
  return html`<div class="row"><h2>Balances</h2>${typeof totalValueUsd === "number" && html`<b class="total">${formatDollars(totalValueUsd)}</b>`}</div>
    ${rows}
    ${stake && html`<p class="line row"><span>SOL in stake accounts</span>${figure(stake.amount)}</p>`}
    ${totalHoldings > holdings.length && html`<p class="quiet">The largest ${holdings.length} of ${totalHoldings}.</p>`}
    ${notes("warn", "Could not be read", unavailable)}`;
}

function limitRow(limit: LimitsReport["limits"][number], held: Portfolio | undefined): Html {
  const { token, perDay, perOperation, spentToday, leftToday } = limit;
  const shown = (amount: string): Html => (token === "USD" ? html`${formatDollars(amount)}` : figure(amount));
  const name = isAddress(token)
    ? strangersName(held?.holdings.find((holding) => holding.token === token)?.name)
    : html`<b>${token === "USD" ? "Everything, in dollars" : token}</b>`;
  return html`<div class="line">
    <p class="row">${name}<span>${shown(spentToday)}${perDay && html` of ${shown(perDay)}`}</span></p>
    ${isAddress(token) && html`<small>${address(token)}</small>`}
    ${perDay && html`<meter max="${perDay}" high="${Number(perDay) * 0.8}" optimum="0" value="${spentToday}" aria-hidden="true"></meter>`}
    <small>${leftToday ? html`${shown(leftToday)} left` : "No daily limit"}${perOperation && html` · ${shown(perOperation)} an operation`}</small>
  </div>`;
}

export function budget({ limits, notices = [] }: LimitsReport, words: PolicyWords, held: Portfolio | undefined): Html {
  return html`${limits.map((limit) => limitRow(limit, held))}
    ${words.otherwise && html`<p class="quiet">${words.otherwise}</p>`}
    ${[words.warning, ...notices].map((warning) => warning && html`<p class="note warn">${sentence(warning)}</p>`)}`;
}
