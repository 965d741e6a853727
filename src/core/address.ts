import { fromBase58 } from "@exodus/bytes/base58.js";
import { PurserError } from "./errors.ts";

const NAME = /^(?:[^\s./\\:@]{1,64}\.){1,2}(?:sol|sns)$/u;

function isBase58Of(length: number, text: string): boolean {
  return text.length <= length * 2 && /^[1-9A-HJ-NP-Za-km-z]+$/.test(text) && fromBase58(text).length === length;
}

export const isAddress = (text: string): boolean => isBase58Of(32, text);
export const isSignature = (text: string): boolean => isBase58Of(64, text);
export const isName = (text: string): boolean => NAME.test(text);

/** A `solana:` link that is only an address, with at most a label and a message for the payer to read. */
const BARE_LINK = /^solana:(?:\/\/)?(\w+)\/?(?:\?(?:(?:label|message)=[^&#]*(?:&|$))*)?$/i;

/** A `solana:` link that says more than whom to pay. */
export const hasTerms = (text: string): boolean => /^solana:\w+\?/i.test(text) && !BARE_LINK.test(text);

/** The text itself, or the one part of an explorer link's path that passes the test. */
function pick(written: string, test: (text: string) => boolean): string | undefined {
  const text = written.trim();
  const parts = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text).pathname.split("/") : [text];
  const found = parts.filter(test);
  return found.length === 1 ? found[0] : undefined;
}

/** The value is never repeated in an error: it may be a secret key pasted by mistake. */
export function parseAddress(written: string): string {
  const address = pick(written.trim().replace(BARE_LINK, "$1"), isAddress);
  if (address) return address;
  if (hasTerms(written.trim())) {
    const problem = "This link has terms of its own, such as an amount, which would be lost here.";
    throw new PurserError("INVALID_INPUT", problem, "Pay it with transfer, or give only its address.");
  }
  const cause = /^0x/i.test(written.trim()) ? "This looks like an Ethereum address" : "This is not a Solana address";
  throw new PurserError(
    "INVALID_INPUT",
    `${cause}.`,
    "Give the whole base58 address: 32 to 44 characters, without 0, O, I or l.",
  );
}

/** An address, or a `.sol` or `.sns` name in lower case that is still to be resolved. */
export function parseAddressOrName(written: string): string {
  const name = written.trim().toLowerCase();
  return isName(name) ? name : parseAddress(written);
}

export function parseSignature(written: string): string {
  const signature = pick(written, isSignature);
  if (signature) return signature;
  throw new PurserError(
    "INVALID_INPUT",
    "This is not a transaction signature.",
    "Give all of it (about 88 base58 characters) or its explorer link.",
  );
}
