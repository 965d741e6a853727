import { html } from "hono/html";
import type { Html } from "./parts.ts";

export interface Field {
  /** Unique on its page. */
  id: string;
  name: string;
  label: Html | string;
  value?: string;
  error?: string;
  placeholder?: string;
  /** An amount is text, so that "0,5" reaches the parser. */
  kind?: "text" | "amount" | "date";
}

/** The attributes that tie a control to its message. */
export const invalid = (id: string, error: string | undefined): Html =>
  error ? html`aria-invalid="true" aria-describedby="${id}-error"` : html``;

export const message = (id: string, error: string | undefined): Html =>
  error ? html`<p class="error" id="${id}-error">${error}</p>` : html``;

export function field({ id, name, label, value, error, placeholder, kind = "text" }: Field): Html {
  return html`<div class="field">
    <label for="${id}">${label}</label>
    <input id="${id}" name="${name}" value="${value}" placeholder="${placeholder}" spellcheck="false"
      type="${kind === "date" ? "date" : "text"}" inputmode="${kind === "amount" ? "decimal" : "text"}" ${invalid(id, error)}>
    ${message(id, error)}
  </div>`;
}

export function choice(name: string, label: string, chosen: string | undefined, options: [string, string][]): Html {
  const items = options.map(
    ([value, text]) => html`<option value="${value}" ${value === chosen && "selected"}>${text}</option>`,
  );
  return html`<div class="field"><label for="${name}">${label}</label><select id="${name}" name="${name}">${items}</select></div>`;
}
