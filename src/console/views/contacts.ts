import { html } from "hono/html";
import type { AddressBook, Contact, ContactChange } from "../../core/address-book.ts";
import { counted } from "../../owner/money.ts";
import { field } from "./fields.ts";
import { address, contactName, type Html, notes } from "./parts.ts";

const MOST_SHOWN = 200;

/** As typed. */
export interface ContactForm {
  name: string;
  address: string;
}

const row = (contact: Contact): Html => html`<li>
  ${contactName(contact.name)}${address(contact.address)}
  <span class="gets"><button name="remove" value="${contact.name}" aria-label="Remove ${contact.name}">Remove</button></span>
</li>`;

function listOf(book: AddressBook, find: string): Html {
  if (book.contacts.length === 0)
    return html`<p class="card quiet">No contacts yet. To bring in a list, run <code>purser contacts import FILE</code>.</p>`;
  const found = find ? book.search(find) : book.contacts;
  return html`<section class="card stack">
    <form class="row" action="contacts" role="search">
      <h2>${counted(found.length, "contact")}${find && " found"}</h2>
      <input type="search" name="find" value="${find}" size="16" placeholder="Part of a name" aria-label="Part of a name">
      <button>Find</button>
    </form>
    <form method="post" action="contacts"><ul class="payments">${found.slice(0, MOST_SHOWN).map(row)}</ul></form>
    ${found.length > MOST_SHOWN && html`<p class="quiet">These are the first ${MOST_SHOWN}. Search for the others.</p>`}
  </section>`;
}

export function contactsPage(book: AddressBook, view: { notice: Html; find: string; form?: ContactForm }): Html {
  const { notice, find, form } = view;
  return html`<h1>Contacts</h1>
    ${notice}
    <p class="quiet">A name works in place of an address or a token: for the assistant, in payout lists and in your limits.</p>
    <form class="card stack" method="post" action="contacts" autocomplete="off">
      ${field({ id: "name", name: "name", label: "Name", value: form?.name, placeholder: "Print Shop" })}
      ${field({ id: "address", name: "address", label: "Address, or a token's mint", value: form?.address })}
      <p><button class="primary">Save contact</button></p>
    </form>
    ${listOf(book, find)}`;
}

export function confirmation({ name, address: to }: ContactChange, told: string[]): Html {
  const hidden = (key: string, value: string): Html => html`<input type="hidden" name="${key}" value="${value}">`;
  return html`<h1>Contacts</h1>
    <form class="card stack" method="post" action="contacts">
      <div role="alert" tabindex="-1">${notes("warn", "Nothing is changed yet", told)}</div>
      ${to === null ? hidden("remove", name) : html`${hidden("name", name)}${hidden("address", to)}`}
      ${hidden("agreed", told.join(" "))}
      <p class="links"><button class="primary">${to === null ? "Remove it" : "Save it"}</button><a href="contacts">Cancel</a></p>
    </form>`;
}
