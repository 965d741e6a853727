import { type AddressBook, type ContactChange, quoteName } from "../core/address-book.ts";
import { nameKey } from "../core/contact-name.ts";
import { PurserError } from "../core/errors.ts";
import { namesIn, readPolicyText } from "../spend/policy/load-policy.ts";
import { type PolicyStore, readPolicy } from "../spend/policy/store.ts";
import { wordReason } from "../spend/policy/word-reason.ts";

export function removalOf(book: AddressBook, name: string): ContactChange {
  const contact = book.resolve(name) && book.find(name);
  if (!contact) throw new PurserError("NOT_FOUND", "No contact has this name.", "purser contacts list shows them all.");
  return { name: contact.name, address: null, replaces: contact.address };
}

/** What these changes do to the policy, for the owner to read first. */
export async function policyEffects(store: PolicyStore, changes: ContactChange[]): Promise<string[]> {
  // This machine's file may be unreadable for want of the very contact that is being added.
  const { text, others } = await readPolicy(store).catch(() => ({
    text: readPolicyText(store.settings.home),
    others: [],
  }));
  const listed = new Set([text ?? [], others].flat().flatMap(namesIn));
  return changes
    .filter(({ name, address, replaces }) => address !== replaces && listed.has(nameKey(name)))
    .map(({ name, address }) =>
      address === null
        ? `The policy names ${quoteName(name)}, so nothing will be signed until you take it out of the policy too.`
        : wordReason({ kind: "contact-in-policy", name }, "unknown"),
    );
}

export const changesMeaning = ({ address, replaces }: ContactChange): boolean =>
  address !== null && replaces !== null && address !== replaces;
