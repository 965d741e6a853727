import { html } from "hono/html";
import type { PolicyWords } from "../../owner/policy-words.ts";
import { parsePolicyFile } from "../../spend/policy/load-policy.ts";
import type { FieldErrors } from "../check-policy.ts";
import type { CallerRow, LimitRow, PolicyForm, SingleField } from "../policy-form.ts";
import { choice, type Field, field, invalid, message } from "./fields.ts";
import type { Html } from "./parts.ts";

const EMPTY_ROW: CallerRow = { caller: "", token: "", perOperation: "", perDay: "" };

type Column = Pick<Field, "name" | "label" | "placeholder" | "kind"> & { key: keyof CallerRow };

const LIMIT_COLUMNS: Column[] = [
  { key: "token", name: "token", label: "Token", placeholder: "USD, SOL, USDC or a mint" },
  { key: "perOperation", name: "perOperation", label: "Per operation", kind: "amount" },
  { key: "perDay", name: "perDay", label: "Per day", kind: "amount" },
];

const CALLER_COLUMNS: Column[] = [
  { key: "caller", name: "caller", label: "Caller", placeholder: "oauth:… or token" },
  { key: "token", name: "callerToken", label: "Its token", placeholder: "USD, SOL…" },
  { key: "perOperation", name: "callerPerOperation", label: "Its most at a time", kind: "amount" },
  { key: "perDay", name: "callerPerDay", label: "Its most a day", kind: "amount" },
];

function rows(prefix: string, columns: Column[], filled: (LimitRow | CallerRow)[], errors: FieldErrors): Html {
  const lines = [...filled, EMPTY_ROW, EMPTY_ROW].map((row, index) => {
    const cells = columns.map(({ key, label, ...column }) => {
      const id = `${prefix}-${key}-${index}`;
      const numbered = html`${label}<span class="unseen"> ${index + 1}</span>`;
      return field({ ...column, id, label: numbered, value: { ...EMPTY_ROW, ...row }[key], error: errors.get(id) });
    });
    return html`<div class="${prefix}-row">${cells}</div>`;
  });
  return html`<div class="rows">${lines}</div>`;
}

function otherRules(form: PolicyForm, errors: FieldErrors): Html {
  const defaults = parsePolicyFile("{}");
  const single = (name: SingleField, label: string): Html =>
    field({
      id: name,
      name,
      label,
      kind: "amount",
      value: form[name],
      placeholder: String(defaults[name]),
      error: errors.get(name),
    });
  return html`<div class="fields">
    ${choice("overLimit", "Outside these rules", form.overLimit, [
      ["ask", "Ask me"],
      ["refuse", "Refuse"],
    ])}
    ${single("maxFee", "Highest network fee (SOL)")}
    ${single("maxSlippageBps", "Most swap slippage (100 is 1%)")}
    ${single("maxPriceImpactPercent", "Most price impact (%)")}
  </div>`;
}

/** What the form would do as it stands. With no words, it has a mistake. */
export function effectOf(words: PolicyWords | undefined): Html {
  if (!words) return html`<span class="quiet">A field is not filled in correctly yet.</span>`;
  return html`${words.allowed} ${words.otherwise} ${words.warning && html`<b class="caution">${words.warning}</b>`}`;
}

export function limitsForm(form: PolicyForm, errors: FieldErrors, effect: Html): Html {
  return html`<form class="stack" method="post" action="limits" autocomplete="off" data-preview="limits-effect">
    <input type="hidden" name="basis" value="${form.basis}">
    <section class="note"><h2>What these limits do</h2><p id="preview" aria-live="polite">${effect}</p></section>
    <section class="card stack">
      <h2>What may leave without asking</h2>
      <p class="quiet">USD bounds everything together, in dollars. Other rows are in whole tokens, and fees and rent count as SOL. Empty a row to remove it; saving adds more.</p>
      ${rows("limit", LIMIT_COLUMNS, form.limits, errors)}
    </section>
    <section class="card stack">
      <h2>Who may be paid, and what may be bought</h2>
      <label><input type="checkbox" name="onlyListed" ${form.onlyListed && "checked"}>Paying anyone but these is outside the rules</label>
      <textarea id="recipients" name="recipients" rows="3" aria-label="Addresses" placeholder="One address or contact a line" spellcheck="false" ${invalid("recipients", errors.get("recipients"))}>${form.recipients}</textarea>
      ${message("recipients", errors.get("recipients"))}
      ${field({ id: "buy", name: "buy", label: "Tokens that a swap may buy", value: form.buy, placeholder: "SOL, USDC, a mint, any or none", error: errors.get("buy") })}
      <small>Left empty, a swap may buy any token; with a list of recipients, only built-in tokens and those with a limit.</small>
    </section>
    <details class="card" ${form.callers.length > 0 && "open"}>
      <summary>Limits for each caller</summary>
      <p class="quiet">For a server that several callers share. These bind on top of the wallet's limits.</p>
      ${rows("caller", CALLER_COLUMNS, form.callers, errors)}
    </details>
    <section class="card stack"><h2>Other rules</h2>${otherRules(form, errors)}</section>
    <p class="save"><button class="primary">Save limits</button></p>
  </form>`;
}
