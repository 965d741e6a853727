import type { Action } from "../actions/define.ts";
import { schemasOf } from "../actions/schemas.ts";
import type { AddressBook } from "../core/address-book.ts";

type Fields = Record<string, unknown>;

const MOST_SHOWN = 20;

/** A stranger's words are left out: a memo must not bring a contact's name into a result. */
function textsOf(value: unknown, untrusted: string[]): string[] {
  if (typeof value === "string") return [value.replace(/«[^»]*»/g, "")];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) => (untrusted.includes(name) ? [] : textsOf(item, untrusted)));
}

/** Adds the names of the addresses that a result shows. */
export function withContacts(action: Action, fields: Fields, book: AddressBook): Fields {
  if (book.contacts.length === 0) return fields;
  const shown = Object.fromEntries(Object.keys(schemasOf(action).output.shape).map((name) => [name, fields[name]]));
  const contacts = book.mentionedIn(textsOf(shown, action.untrusted ?? []).join(" ")).slice(0, MOST_SHOWN);
  return contacts.length > 0 ? { ...fields, contacts } : fields;
}
