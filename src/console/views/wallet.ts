import { html } from "hono/html";
import { isAddress } from "../../core/address.ts";
import { knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { LimitsReport } from "../../spend/outcome.ts";
import { address, figure, type Html, notes, sentence } from "./parts.ts";

/** The part of `get_portfolio`'s result that is shown. */
export type Portfolio = {
  totalHoldings: number;
  holdings: { token: string; amount: string; name?: string; valueUsd?: number | null; note?: string }[];
  stake?: { amount: string };
  unavailable: string[];
};

export function balances(network: Network, { holdings, totalHoldings, stake, unavailable }: Portfolio): Html {
  const rows = holdings.map(({ token, amount, name, valueUsd, note }) => {
    const symbol = knownSymbol(network, token);
    const dollars = valueUsd?.toLocaleString("en", { style: "currency", currency: "USD" });
    return html`<div class="line">
      <p class="row">${symbol ? html`<b>${symbol}</b>` : html`<span>${name ? sentence(quoteStranger(name)) : "Token"}</span>`}<small>${dollars}</small>${figure(amount)}</p>
      ${!symbol && html`<small>${address(token)}</small>`}${note && html`<small>${sentence(note)}</small>`}
    </div>`;
  });
  return html`${rows}
    ${stake && html`<p class="line row"><span>SOL in stake accounts</span>${figure(stake.amount)}</p>`}
    ${totalHoldings > holdings.length && html`<p class="quiet">The largest ${holdings.length} of ${totalHoldings}.</p>`}
    ${notes("warn", "Could not be read", unavailable)}`;
}

export function noDailyLimit(limits: { token: string; perDay?: string }[]): Html | false {
  const tokens = limits.filter(({ token, perDay }) => token && !perDay).map(({ token }) => token);
  return notes(
    "warn",
    "No daily limit",
    tokens.map((token) => `Many small payments can take all the wallet's ${token}.`),
  );
}

export function budget({ policy, limits, overLimit }: LimitsReport): Html {
  if (limits.length === 0) return html`<p class="quiet">No token has a limit. ${policy}</p>`;
  const rows = limits.map(({ token, perDay, perOperation, spentToday, leftToday }) => {
    const terms = [perDay ? `${leftToday} left` : "No daily limit", perOperation && `${perOperation} an operation`];
    return html`<div class="line">
      <p class="row">${isAddress(token) ? html`<span>Token</span>` : html`<b>${token}</b>`}<span>${figure(spentToday)}${perDay && html` of ${figure(perDay)}`}</span></p>
      ${isAddress(token) && html`<small>${address(token)}</small>`}
      ${perDay && html`<meter max="${perDay}" high="${Number(perDay) * 0.8}" optimum="0" value="${spentToday}" aria-hidden="true"></meter>`}
      <small>${terms.filter(Boolean).join(" · ")}</small>
    </div>`;
  });
  return html`${rows}${noDailyLimit(limits)}<p class="quiet">Anything over a limit ${overLimit === "ask" ? "waits for you" : "is refused"}.</p>`;
}
