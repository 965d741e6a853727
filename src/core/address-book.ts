import { distance } from "fastest-levenshtein";
import { looksOf, mayBeName, nameKey } from "./contact-name.ts";
import { PurserError } from "./errors.ts";

const MOST_CANDIDATES = 5;
const ADDRESSES = /\b[1-9A-HJ-NP-Za-km-z]{32,44}\b/g;

export interface FormerAddress {
  address: string;
  until: number;
}

/** How long a payment under a name's old meaning may be what a call repeats. */
export const FORMER_MATTERS_MS = 24 * 60 * 60 * 1000;

export interface Contact {
  name: string;
  /** A wallet, a mint or any other account. */
  address: string;
  /** What the name meant before its last change. */
  former?: FormerAddress;
  /** What else it meant in the day before that change. */
  earlier?: FormerAddress[];
}

/** A name with what it is to mean. Null stands for nothing: a new name replaces null, and a removal gives null. */
export interface ContactChange {
  name: string;
  address: string | null;
  replaces: string | null;
}

export const quoteName = (name: string): string => `"${name}"`;

/** One sentence for whoever decides on a change. */
export function wordChange({ name, address, replaces }: ContactChange): string {
  if (address === null) return `Remove the contact ${quoteName(name)}, which means ${replaces}.`;
  if (replaces === null) return `Add the contact ${quoteName(name)} for ${address}.`;
  if (replaces === address) return `Keep the contact ${quoteName(name)} for ${address}.`;
  return `Change what ${quoteName(name)} means: it is ${replaces} now, and would be ${address}.`;
}

/** The owner's contacts at one moment. */
export class AddressBook {
  readonly contacts: readonly Contact[];
  private readonly byKey: Map<string, Contact>;
  private readonly byAddress: Map<string, Contact>;
  private looks?: Map<string, Contact>;

  constructor(contacts: Contact[] = []) {
    this.contacts = contacts;
    this.byKey = new Map(contacts.map((contact) => [nameKey(contact.name), contact]));
    this.byAddress = new Map(contacts.toReversed().map((contact) => [contact.address, contact]));
  }

  /** Letter case and spacing aside, only the name itself matches. */
  find(text: string): Contact | undefined {
    return mayBeName(text) ? this.byKey.get(nameKey(text)) : undefined;
  }

  /** Of an address with several names, the first in the book. */
  nameOf(address: string): string | undefined {
    return this.byAddress.get(address)?.name;
  }

  /** A name's address, or undefined for text that is like no name. A near miss is refused. */
  resolve(text: string): string | undefined {
    const found = this.find(text);
    const near = found ? [] : this.near(text);
    if (near.length === 0) return found?.address;
    const listed = near.slice(0, MOST_CANDIDATES).map(({ name }) => quoteName(name));
    const more = near.length > MOST_CANDIDATES ? ` and ${near.length - MOST_CANDIDATES} more` : "";
    const problem = `No contact has exactly this name. Close to it: ${listed.join(", ")}${more}.`;
    throw new PurserError("NOT_FOUND", problem, "Ask the user which is meant, and give that name or the address.");
  }

  /** Contacts that the text looks like, is a slip away from, or shares its words with; the closest first. */
  near(text: string): Contact[] {
    if (!mayBeName(text)) return [];
    const typed = looksOf(text);
    const isPart = (part: string, whole: string): boolean => part.length >= 3 && whole.includes(part);
    const gapTo = (look: string): number[] =>
      typed.flatMap((one) => {
        const gap = distance(one, look);
        return gap <= (look.length >= 6 ? 2 : 1) || isPart(one, look) || isPart(look, one) ? gap : [];
      });
    const gaps = [...this.byLook()].flatMap(([look, contact]) => gapTo(look).map((gap) => ({ contact, gap })));
    return [...new Set(gaps.sort((a, b) => a.gap - b.gap).map(({ contact }) => contact))];
  }

  /** Contacts with the text in their name or as their address, or else those near it. */
  search(text: string): Contact[] {
    const key = nameKey(text);
    const found = this.contacts.filter(({ name, address }) => address === text || nameKey(name).includes(key));
    return found.length > 0 ? found : this.near(text);
  }

  /** What saving these would change. It refuses a name that could pass for another, in the book or among them. */
  changesFor(wanted: Pick<Contact, "name" | "address">[]): ContactChange[] {
    const taken = new Map(this.byLook());
    return wanted.map((contact) => {
      const { name, address } = contact;
      for (const look of looksOf(name)) {
        const other = taken.get(look);
        if (other && nameKey(other.name) !== nameKey(name)) {
          const problem = `${quoteName(name)} could pass for the contact ${quoteName(other.name)}.`;
          throw new PurserError("INVALID_INPUT", problem, "Choose a name that differs more.");
        }
        taken.set(look, contact);
      }
      return { name, address, replaces: this.find(name)?.address ?? null };
    });
  }

  /** The contacts whose addresses are in the text. */
  mentionedIn(text: string): Contact[] {
    return [...new Set(text.match(ADDRESSES))].flatMap((address) => this.byAddress.get(address) ?? []);
  }

  private byLook(): Map<string, Contact> {
    this.looks ??= new Map(this.contacts.flatMap((one) => looksOf(one.name).map((look) => [look, one] as const)));
    return this.looks;
  }
}
