import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { FILTER_NAMES, parseFilter, type TypedFilter } from "../owner/filter.ts";
import { matchingPayments, pageOfPayments } from "../spend/found.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { TokenNamer } from "./token-names.ts";
import { journalList, searchForm } from "./views/journal.ts";
import { operationPage } from "./views/operation.ts";
import { type Html, linkTo, live, problem } from "./views/parts.ts";

const OPERATIONS_PER_PAGE = 50;
const PAYMENTS_PER_PAGE = 100;

const typedFilter = (c: Context): TypedFilter =>
  Object.fromEntries(FILTER_NAMES.map((name) => [name, c.req.query(name)]));

export function journalRoutes(journal: Journal, namer: TokenNamer): Hono {
  async function results(c: Context): Promise<Html> {
    const [typed, before] = [typedFilter(c), c.req.query("before")];
    const { filter, errors } = parseFilter(typed, await journal.read(readContacts));
    if (errors.size > 0) return html``;
    const { found, nextBefore } = await journal.search({ ...filter, before, limit: OPERATIONS_PER_PAGE });
    const list = journalList(found, filter, await namer.namingOf(found));
    const content = html`${list}<p class="row quiet">
      <span>Every wallet and network, newest first. Times are UTC.</span>
      ${before && html`<a href="${linkTo("journal", typed)}">Newest</a>`}
      ${nextBefore && html`<a href="${linkTo("journal", { ...typed, before: nextBefore })}">Older</a>`}
    </p>`;
    return live("results", linkTo("journal-now", { ...typed, before }), content, { isCostly: true });
  }

  async function operation(c: Context): Promise<Html> {
    const { id = "", counterparty, after } = c.req.query();
    const found = await journal.find(id);
    if (!found) return problem("The journal has no such operation.");
    const naming = (await namer.namingOf([found]))(found);
    const matching = matchingPayments(found, {
      counterparty: naming.contacts?.find(counterparty ?? "")?.address ?? counterparty?.trim(),
    });
    const page = pageOfPayments(matching, after, PAYMENTS_PER_PAGE);
    const content = operationPage(found, naming, { ...page, counterparty, isFirst: !after });
    return live("operation", linkTo("operation-now", { id, counterparty, after }), content, { isCostly: true });
  }

  return new Hono()
    .get("/journal", async (c) => {
      const typed = typedFilter(c);
      const form = searchForm(typed, parseFilter(typed, await journal.read(readContacts)).errors);
      return c.render(html`<h1>Journal</h1>${form}${await results(c)}`, { title: "Journal" });
    })
    .get("/journal-now", async (c) => c.html(await results(c)))
    .get("/operation", async (c) => c.render(await operation(c), { title: "Operation", narrow: true }))
    .get("/operation-now", async (c) => c.html(await operation(c)));
}
