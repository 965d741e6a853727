import { html } from "hono/html";
import { clockError, now } from "../../core/clock.ts";
import { messageOf } from "../../core/errors.ts";
import { holdsRealMoney, type Network } from "../../core/networks.ts";
import { redact } from "../../core/secrets.ts";
import { visibleLine } from "../../core/untrusted.ts";
import type { Money } from "../../owner/money.ts";
import { wordFunds } from "../../owner/request-text.ts";
import type { Standing } from "../../owner/standing.ts";
import { MARKED_OR_ADDRESS } from "../../owner/tokens.ts";

/** Markup. The `html` tag escapes every other value that is put in it. */
export type Html = ReturnType<typeof html>;

export const address = (text: string): Html => html`<code class="address">${text}</code>`;

export const contactName = (name: string | undefined): Html => (name ? html`<b><bdi>${name}</bdi></b>` : html``);

/** One of our sentences. A stranger's words are set apart, so that they cannot pass for ours. */
export function sentence(text: string): Html {
  const pieces = visibleLine(text).split(MARKED_OR_ADDRESS);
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

export const money = ({ amount, unit, dollars }: Money): Html =>
  html`<span class="money">${figure(amount)} ${sentence(unit)}${dollars && html` <small class="dollars">${dollars}</small>`}</span>`;

/** One row of a `dl`. */
export const fact = (name: string, value: Html | string): Html => html`<div><dt>${name}</dt><dd>${value}</dd></div>`;

export const networkBadge = (network: Network): Html =>
  html`<span class="badge ${holdsRealMoney(network) && "warn"}">${network} · ${wordFunds(network)}</span>`;

/** A part of a page that its script fetches again from `source`. A costly one is fetched less often, and only while seen. */
export function live(
  id: string,
  source: string,
  content: Html,
  pace: { isCostly?: boolean; whileVisible?: boolean } = {},
): Html {
  const { isCostly, whileVisible = isCostly } = pace;
  return html`<div id="${id}" class="live" data-live="${source}" data-every="${isCostly ? 5000 : 1500}" ${whileVisible && "data-while-visible"}>${content}</div>`;
}

/** The address of one of our pages. Empty parameters are left out. */
export function linkTo(page: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1]);
  return given.length > 0 ? `${page}?${new URLSearchParams(given)}` : page;
}

export const statusBadge = ({ label, tone }: Standing): Html => html`<span class="badge ${tone}">${label}</span>`;

/** In UTC, to the minute. */
export function time(at: number): Html {
  const iso = new Date(at).toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 16).replace("T", " ")}</time>`;
}

export function notes(kind: "info" | "warn", heading: string, lines: string[]): Html | false {
  const items = lines.map((line) => html`<li>${sentence(line)}</li>`);
  return lines.length > 0 && html`<section class="note ${kind}"><h2>${heading}</h2><ul>${items}</ul></section>`;
}

/** Says what is wrong. An error's remedy is left out, since most are written for the model. */
export const problem = (error: unknown): Html =>
  html`<p class="note bad" role="alert" tabindex="-1">${redact(messageOf(error))}</p>`;

export const success = (text: string): Html => html`<p class="note good" role="status">${text}</p>`;

export const explorerLink = (url: string, label: Html | string): Html =>
  html`<a href="${url}" target="_blank" rel="noreferrer">${label}</a>`;

export function timeLeft(expiresAt: number): Html {
  return html`<time data-until="${expiresAt + clockError()}">${Math.ceil((expiresAt - now()) / 60_000)} min</time>`;
}
