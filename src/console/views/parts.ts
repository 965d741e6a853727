import { html } from "hono/html";
import { clockError, now } from "../../core/clock.ts";
import { messageOf, PurserError } from "../../core/errors.ts";
import { knownSymbol } from "../../core/known-tokens.ts";
import { holdsRealMoney, type Network } from "../../core/networks.ts";
import { redact } from "../../core/secrets.ts";
import { visibleLine } from "../../core/untrusted.ts";

/** Markup. The `html` tag escapes every other value that is put in it. */
export type Html = ReturnType<typeof html>;

export const address = (text: string): Html => html`<code class="address">${text}</code>`;

/** One of our sentences. A stranger's words are set apart, so that they cannot pass for ours. */
export function sentence(text: string): Html {
  const pieces = visibleLine(text).split(/(«[^»]*»|\b[1-9A-HJ-NP-Za-km-z]{32,88}\b)/);
  return html`${pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece.startsWith("«") ? html`<bdi class="stranger">${piece}</bdi>` : address(piece);
  })}`;
}

/** The groups are gaps and not commas, which half the world reads as a decimal point. They are not copied. */
export function figure(amount: string): Html {
  const [whole = "", fraction] = amount.split(".");
  const groups = whole.split(/\B(?=(?:\d{3})+$)/).map((group) => html`<span>${group}</span>`);
  return html`<span class="figure">${groups}${fraction && `.${fraction}`}</span>`;
}

/** Only a built-in symbol is shown: anyone can give their own token any symbol. */
export function tokenName(network: Network, token: string): Html {
  return html`${knownSymbol(network, token) ?? address(token)}`;
}

export function networkBadge(network: Network): Html {
  if (!holdsRealMoney(network)) return html`<span class="badge">${network} · test funds</span>`;
  const label = network === "mainnet" ? "mainnet · real money" : "unknown network · may be real money";
  return html`<span class="badge warn">${label}</span>`;
}

export function notes(kind: "info" | "warn", heading: string, lines: string[]): Html | false {
  const items = lines.map((line) => html`<li>${sentence(line)}</li>`);
  return lines.length > 0 && html`<section class="note ${kind}"><h2>${heading}</h2><ul>${items}</ul></section>`;
}

export function problem(error: unknown): Html {
  const text = error instanceof PurserError ? `${error.message} ${error.remedy}` : messageOf(error);
  return html`<p class="note bad" role="alert">${redact(text)}</p>`;
}

export const success = (text: string): Html => html`<p class="note good" role="status">${text}</p>`;

export const explorerLink = (url: string, label: Html | string): Html =>
  html`<a href="${url}" target="_blank" rel="noreferrer">${label}</a>`;

export function timeLeft(expiresAt: number): Html {
  return html`<time data-until="${expiresAt + clockError()}">${Math.ceil((expiresAt - now()) / 60_000)} min</time>`;
}
