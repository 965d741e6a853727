import { type AddressBook, quoteName } from "../core/address-book.ts";
import { withoutAdvice } from "../core/advice.ts";
import { findToken, knownSymbol } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import { quoteStranger, visibleLine } from "../core/untrusted.ts";
import type { TokenNames } from "../spend/journal/records.ts";

/** A stranger's words in their marks, or else an address or a signature. */
export const MARKED_OR_ADDRESS = /(«[^»]*»|\b[1-9A-HJ-NP-Za-km-z]{32,88}\b)/;

const ISO_TIME = /(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[:.\d]*Z/g;

/** What is known of the tokens in one operation. */
export interface Naming {
  network: Network;
  names?: TokenNames;
  contacts?: AddressBook;
}

export const shortAddress = (address: string): string => `${address.slice(0, 4)}…${address.slice(-4)}`;

function givenName({ names }: Naming, mint: string): string | undefined {
  const given = names?.[mint]?.symbol || names?.[mint]?.name;
  return given ? quoteStranger(given) : undefined;
}

/** What follows an amount. Only a built-in symbol stands without marks, since anyone can give a token any name. */
export function unitOf(naming: Naming, token: string): string {
  return knownSymbol(naming.network, token) ?? givenName(naming, token) ?? `of token ${shortAddress(token)}`;
}

/** An address with its contact's name, unless the sentence that it is from gives that already. */
export function withContact(contacts: AddressBook | undefined, address: string, sentence = ""): string {
  const name = contacts?.nameOf(address);
  return name && !sentence.includes(quoteName(name)) ? `${address} (contact ${quoteName(name)})` : address;
}

/** A stored sentence as the owner reads it: one visible line, with plain times, and tokens by name and short mint. */
export function withNames(naming: Naming, text: string): string {
  return withoutAdvice(visibleLine(text))
    .split(MARKED_OR_ADDRESS)
    .map((piece, index) => {
      if (index % 2 === 0) return piece.replace(ISO_TIME, "$1 $2 UTC");
      const name = givenName(naming, piece);
      return name ? `${name} (${shortAddress(piece)})` : withContact(naming.contacts, piece, text);
    })
    .join("");
}

export interface NamedToken {
  mint: string;
  /** Its name and who chose it, or that it has none. */
  about: string;
}

export function describeToken({ names, contacts }: Naming, mint: string): NamedToken {
  const contact = contacts?.nameOf(mint);
  if (contact) return { mint, about: `Your contact ${quoteName(contact)}` };
  const given = [names?.[mint]?.name, names?.[mint]?.symbol].flatMap((text) => (text ? quoteStranger(text) : []));
  const about = `${given.join(" ")}, a name that its creator chose and nobody has checked`;
  return { mint, about: given.length > 0 ? about : "No name is known for it" };
}

/** A warning for each token that calls itself by a built-in symbol. */
export function impostors({ network, names = {} }: Naming): string[] {
  return Object.entries(names).flatMap(([mint, { symbol }]) => {
    const claimed = symbol.normalize("NFKC").replace(/[\s$]/g, "").toUpperCase();
    return findToken(network, claimed) ? `Token ${mint} calls itself ${claimed}, but it is not ${claimed}.` : [];
  });
}
