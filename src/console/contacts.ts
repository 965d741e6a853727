import { Hono } from "hono";
import { html } from "hono/html";
import { parseAddress } from "../core/address.ts";
import { type AddressBook, type ContactChange, wordChange } from "../core/address-book.ts";
import { parseContactName } from "../core/contact-name.ts";
import { PurserError } from "../core/errors.ts";
import { changesMeaning, policyEffects, removalOf } from "../owner/contacts.ts";
import { changeContacts, readContacts } from "../spend/journal/contacts.ts";
import type { PolicyStore } from "../spend/policy/store.ts";
import { type ContactForm, confirmation, contactsPage } from "./views/contacts.ts";
import { type Html, problem, success } from "./views/parts.ts";

const PAGE = { title: "Contacts" };
const DONE = new Map([
  ["saved", "Saved."],
  ["removed", "Removed."],
]);

function changeOf(book: AddressBook, { name, address }: ContactForm, isRemoval: boolean): ContactChange {
  if (isRemoval) return removalOf(book, name);
  return book.changesFor([{ name: parseContactName(name), address: parseAddress(address) }])[0] as ContactChange;
}

export function contactRoutes(store: PolicyStore): Hono {
  const { journal } = store;
  const page = async (notice: Html, find = "", form?: ContactForm): Promise<Html> =>
    contactsPage(await journal.read(readContacts), { notice, find, form });

  return new Hono()
    .get("/contacts", async (c) => {
      const done = DONE.get(c.req.query("done") ?? "");
      return c.render(await page(done ? success(done) : html``, c.req.query("find")?.trim()), PAGE);
    })
    .post("/contacts", async (c) => {
      const body = new URLSearchParams(await c.req.text());
      const form = { name: body.get("name") ?? body.get("remove") ?? "", address: body.get("address") ?? "" };
      const isRemoval = body.has("remove");
      try {
        const change = changeOf(await journal.read(readContacts), form, isRemoval);
        const effects = await policyEffects(store, [change]);
        const told = [wordChange(change), ...effects];
        // A "yes" covers the words that were shown, and no later state.
        if ((changesMeaning(change) || effects.length > 0) && body.get("agreed") !== told.join(" ")) {
          c.status(409);
          return c.render(confirmation(change, told), PAGE);
        }
        await journal.write((query) => changeContacts(query, [change]));
        return c.redirect(`contacts?done=${isRemoval ? "removed" : "saved"}`, 303);
      } catch (error) {
        if (!(error instanceof PurserError)) throw error;
        c.status(422);
        const notice = problem(isRemoval ? error : `${error.message} ${error.remedy}`);
        return c.render(await page(notice, "", isRemoval ? undefined : form), PAGE);
      }
    });
}
