import { html } from "hono/html";
import { moneyOf, wordMoney } from "../../owner/money.ts";
import { type Naming, withNames } from "../../owner/tokens.ts";
import type { Operation } from "../../spend/journal/records.ts";
import type { Shortfall } from "../../spend/journal/shortfalls.ts";
import { type Html, linkTo, sentence } from "./parts.ts";

export function shortfallNotice({ position, missing }: Shortfall, { id, summary }: Operation, naming: Naming): Html {
  const lost = Object.entries(missing).map(([token, amount]) => wordMoney(moneyOf(naming, { token, amount })));
  return html`<form id="shortfall-${id}-${position}" class="note warn stack" method="post" action="shortfalls">
    <h2>A swap landed worse than it was simulated</h2>
    <p>${sentence(withNames(naming, summary))} It cost ${sentence(lost.join(" and "))} more. Until you have seen this, every swap waits for you.</p>
    <input type="hidden" name="operation" value="${id}"><input type="hidden" name="position" value="${position}">
    <p class="row"><a href="${linkTo("operation", { id })}">Details</a><button>Mark as seen</button></p>
  </form>`;
}
