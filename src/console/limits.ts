import { Hono } from "hono";
import { html } from "hono/html";
import { AddressBook } from "../core/address-book.ts";
import { asFileText } from "../core/save-file.ts";
import type { Books } from "../owner/current.ts";
import { wordPolicy } from "../owner/policy-words.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import { parsePolicyFile, policyOf, policyPath } from "../spend/policy/load-policy.ts";
import { callerNotices, wordPolicyNotice } from "../spend/policy/notices.ts";
import { type PolicyStore, readPolicy, savePolicy } from "../spend/policy/store.ts";
import { checkPolicy, type FieldErrors } from "./check-policy.ts";
import { formOfBody, formOfText, type PolicyForm, startingPolicy } from "./policy-form.ts";
import { effectOf, limitsForm } from "./views/limits.ts";
import { type Html, notes, problem, success } from "./views/parts.ts";

const PAGE = { title: "Limits" };
const MISTAKES = "Nothing was saved. Correct what is marked below.";
const STALE =
  "Nothing was saved, because the policy has changed since this form was opened. Open Limits again to start from the new one.";

/** Keeps the keys that the form does not show, and never replaces a change that was made after it was filled. */
export async function saveForm(
  books: PolicyStore,
  form: PolicyForm,
  book: AddressBook = new AddressBook(),
): Promise<"saved" | "stale" | FieldErrors> {
  const { keys, errors } = checkPolicy(form, book);
  if (errors.size > 0) return errors;
  const { text = '{"version":1}' } = await readPolicy(books);
  return savePolicy(books, asFileText({ ...JSON.parse(text), ...keys }), form.basis);
}

function effectOfForm(form: PolicyForm, book: AddressBook): Html {
  const { keys, errors } = checkPolicy(form, book);
  return effectOf(errors.size > 0 ? undefined : wordPolicy(parsePolicyFile(JSON.stringify(keys))));
}

export function limitRoutes(books: Books): Hono {
  const { home, databaseUrl, network } = books.settings;
  const place = databaseUrl
    ? html`<span class="quiet">Kept in the database, for every server</span>`
    : html`<code class="quiet">${policyPath(home)}</code>`;
  // The form must open even where the journal does not.
  const contacts = (): Promise<AddressBook> => books.journal.read(readContacts).catch(() => new AddressBook());
  const effect = async (form: PolicyForm): Promise<Html> => effectOfForm(form, await contacts());
  const page = async (notice: Html, form?: PolicyForm, errors: FieldErrors = new Map()): Promise<Html> =>
    html`<div class="row"><h1>Limits</h1>${place}</div>${notice}${form && limitsForm(form, errors, await effect(form))}`;

  /** A policy that cannot be read gets no form, since saving one would lose what it holds. */
  async function asSaved(isJustSaved: boolean): Promise<Html> {
    let form: PolicyForm | undefined;
    try {
      const { text, basis, notices, book } = await readPolicy(books);
      form = formOfText(text ?? startingPolicy(network !== "sandbox" && network !== "localnet"), basis);
      const unmatched = await callerNotices(books.journal, policyOf(text, "mainnet", book));
      const unsaved = html`<p class="note">${wordPolicy(undefined).otherwise} The form holds a suggestion, which applies once you save it.</p>`;
      const warnings = notes(
        "warn",
        "Take care",
        [...notices, ...unmatched].map((notice) => wordPolicyNotice(notice)),
      );
      return page(
        html`${isJustSaved && success("Saved. It applies at once.")}${text === undefined && unsaved}${warnings}`,
        form,
      );
    } catch (error) {
      return page(
        html`${problem(error)}<p>Nothing can be signed until it is corrected${!form && " in an editor"}.</p>`,
        form,
      );
    }
  }

  return new Hono()
    .get("/limits", async (c) => c.render(await asSaved(c.req.query("saved") !== undefined), PAGE))
    .post("/limits-effect", async (c) => c.html(await effect(formOfBody(new URLSearchParams(await c.req.text())))))
    .post("/limits", async (c) => {
      const form = formOfBody(new URLSearchParams(await c.req.text()));
      const result = await saveForm(books, form, await contacts()).catch((error: Error) => error);
      if (result === "saved") return c.redirect("limits?saved", 303);
      c.status(422);
      if (result instanceof Map) return c.render(await page(problem(MISTAKES), form, result), PAGE);
      return c.render(await page(problem(result === "stale" ? STALE : result), form), PAGE);
    });
}
