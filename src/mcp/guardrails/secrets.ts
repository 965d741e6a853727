import { base58 } from "@scure/base";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { PurserError } from "../../core/errors.ts";
import { signerFromSeed } from "../../spend/signer.ts";
import type { Guardrail } from "./guardrail.ts";

const LONGEST_ARGUMENT = 1_000_000;
const SHORTEST_PHRASE = 12;

/** The ways in which 64 bytes are written. */
const SPELLINGS: [RegExp, (text: string) => Uint8Array][] = [
  [/(?<![a-z\d])[1-9A-HJ-NP-Za-km-z]{80,88}(?![a-zA-Z\d])/g, base58.decode],
  [/(?<![\da-f])[\da-f]{128}(?![\da-f])/gi, (text) => Buffer.from(text, "hex")],
  [/(?<![\w+/])[\w+/]{86}==/g, (text) => Buffer.from(text, "base64")],
  [/(?<!\d)\d{1,3}(?:[\s,]{1,20}\d{1,3}){63}(?![\s,]{0,20}\d)/g, (text) => Uint8Array.from(text.split(/\D+/), Number)],
];

/** A signature is 64 bytes too, but only a secret key ends with the public key of its first half. */
function isSecretKey(bytes: Uint8Array): boolean {
  return bytes.length === 64 && signerFromSeed(bytes.subarray(0, 32)).address === base58.encode(bytes.subarray(32));
}

function holdsSecretKey(text: string): boolean {
  return SPELLINGS.some(([pattern, decode]) => text.match(pattern)?.some((found) => isSecretKey(decode(found))));
}

let phraseWords: Set<string> | undefined;

/** The checksum is not asked for: with two words swapped, a phrase is still as good as given away. */
function holdsSeedPhrase(text: string): boolean {
  let run = 0;
  for (const [word] of text.toLowerCase().matchAll(/\p{L}[\p{L}\d]*/gu)) {
    phraseWords ??= new Set(wordlist);
    run = phraseWords.has(word) ? run + 1 : 0;
    if (run === SHORTEST_PHRASE) return true;
  }
  return false;
}

function flatten(value: unknown): string {
  return typeof value === "object" && value !== null ? Object.values(value).map(flatten).join(" ") : String(value);
}

export const refuseSecrets: Guardrail = {
  name: "secrets",
  input(given) {
    for (const text of Object.values(given).map(flatten)) {
      if (text.length > LONGEST_ARGUMENT)
        throw new PurserError("INVALID_INPUT", "An argument is too long.", "Keep each to 1,000,000 characters.");
      const secret = holdsSecretKey(text) ? "a secret key" : holdsSeedPhrase(text) && "what looks like a seed phrase";
      if (!secret) continue;
      const remedy = "No tool takes one, and a memo is public for ever. If it is real, move its funds to a new wallet.";
      throw new PurserError("INVALID_INPUT", `An argument holds ${secret}.`, remedy);
    }
  },
};
