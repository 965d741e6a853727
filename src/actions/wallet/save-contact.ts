import { z } from "zod";
import { isName } from "../../core/address.ts";
import { type ContactChange, quoteName, wordChange } from "../../core/address-book.ts";
import { nameKey, parseContactName } from "../../core/contact-name.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { contactRecord } from "../../spend/journal/contacts.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

export const saveContact = defineWrite({
  name: "save_contact",
  title: "Save a contact",
  description: "Names an address or a token's mint. Always waits for the owner's approval.",
  toolset: "wallet",
  input: {
    name: z.string().max(200).transform(parseContactName).describe("Like Print Shop"),
    address: fields.address("Address or mint"),
  },
  output: { name: z.string(), address: z.string(), replaces: z.string().optional() },
  examples: [
    { request: "Remember this address as the print shop.", input: { name: "Print Shop", address: EXAMPLE.recipient } },
  ],
  identity: async ({ name, address }) => ({ name: nameKey(name), address }),
  async plan({ name, address: written }, { chain, contacts }) {
    const [book, address] = await Promise.all([contacts.book(), resolveAddress(chain, written)]);
    const [change] = book.changesFor([{ name, address }]) as [ContactChange];
    const replaces = change.replaces === address ? undefined : (change.replaces ?? undefined);
    const ends = (text: string): string => text.slice(0, 4) + text.slice(-4);
    const twin = book.contacts.find((other) => other.address !== address && ends(other.address) === ends(address));
    const warnings = [
      replaces && `From then on, whatever is paid to ${quoteName(name)} goes to the new address.`,
      twin && `This address starts and ends like that of ${quoteName(twin.name)}, but it is another.`,
      isName(written) && `The contact keeps this address even if ${quoteStranger(written)} changes hands.`,
    ];
    return {
      summary: wordChange(change),
      steps: [],
      record: contactRecord(change),
      details: { name, address, replaces },
      warnings: warnings.flatMap((warning) => warning || []),
    };
  },
});
