import { html } from "hono/html";
import { parsePolicyFile } from "../../spend/policy/load-policy.ts";
import type { PolicyForm, SingleField } from "../policy-form.ts";
import type { Html } from "./parts.ts";
import { noDailyLimit } from "./wallet.ts";

const EMPTY_ROWS = 2;

function limitTable({ limits }: PolicyForm): Html {
  const empty: PolicyForm["limits"] = Array(EMPTY_ROWS).fill({ token: "", perOperation: "", perDay: "" });
  const rows = [...limits, ...empty].map(
    ({ token, perOperation, perDay }, index) => html`<tr>
      <td><input name="token" value="${token}" aria-label="Token ${index + 1}" placeholder="SOL, USDC or a mint" spellcheck="false"></td>
      <td><input name="perOperation" value="${perOperation}" aria-label="Per operation ${index + 1}" inputmode="decimal"></td>
      <td><input name="perDay" value="${perDay}" aria-label="Per day ${index + 1}" inputmode="decimal"></td>
    </tr>`,
  );
  return html`<table class="limits">
    <thead><tr><th>Token</th><th>Per operation</th><th>Per day</th></tr></thead><tbody>${rows}</tbody>
  </table>`;
}

function otherRules(form: PolicyForm): Html {
  const defaults = parsePolicyFile("{}");
  const field = (name: SingleField, label: string, type = "number"): Html =>
    html`<label>${label}<input name="${name}" type="${type}" step="any" value="${form[name]}" placeholder="${defaults[name]}"></label>`;
  return html`<div class="fields">
    <label>Outside these rules<select name="overLimit">
      <option value="ask">Ask me</option>
      <option value="refuse" ${form.overLimit === "refuse" && "selected"}>Refuse</option>
    </select></label>
    ${field("maxFee", "Highest network fee (SOL)", "text")}
    ${field("maxSlippageBps", "Most swap slippage (bps)")}
    ${field("maxPriceImpactPercent", "Most price impact (%)")}
  </div>`;
}

function fields(form: PolicyForm): Html {
  const noFile = "There is no file yet, so mainnet asks about every operation and test networks about none.";
  return html`${!form.basis && html`<p class="note">${noFile}</p>`}
  <form class="stack" method="post" action="limits" autocomplete="off">
    <input type="hidden" name="basis" value="${form.basis}">
    <section class="card stack">
      <h2>What may leave without asking</h2>
      <p class="quiet">In whole tokens, on every network. Fees and rent count as SOL. A token with no row is outside the rules. Empty a row to remove it; saving adds more.</p>
      ${limitTable(form)}${noDailyLimit(form.limits)}
    </section>
    <section class="card stack">
      <h2>Recipients</h2>
      <label><input type="checkbox" name="onlyListed" ${form.onlyListed && "checked"}>Paying anyone but these is outside the rules</label>
      <textarea name="recipients" rows="4" aria-label="Addresses" placeholder="One address a line" spellcheck="false">${form.recipients}</textarea>
    </section>
    <section class="card stack"><h2>Other rules</h2>${otherRules(form)}</section>
    <p class="save"><button class="primary">Save limits</button></p>
  </form>`;
}

export function limitsPage(path: string, form: PolicyForm | undefined, notice: Html): Html {
  return html`<div class="row"><h1>Limits</h1><code class="quiet">${path}</code></div>${notice}${form && fields(form)}`;
}
