import type { Guardrail } from "./guardrail.ts";

type Fields = Record<string, unknown>;

/** Not after a slash: `/logo@2x.png` is part of a URL. */
const EMAIL = /(?<![\p{L}\d_.%+/-])[\p{L}\d_.%+-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;

/** Only shapes that no amount or date has. Bare digits are left alone, since they may be either. */
const PHONE_SHAPES = [
  /\+[1-9](?:[ ()-]{0,2}\d){7,14}(?! [A-Z]{2}| «)/, // +44 20 7946 0958, but not a gain of +10000000 BONK
  /\(\d{2,5}\) ?\d{3,4}[ .-]?\d{4}/, // (415) 555-0132
  /\d{3}(?<mark>[ .-])\d{3}\k<mark>\d{4}/, // 415-555-0132
  /0[1-9](?:\d{1,3}[ -]\d{3,4}[ -]?\d{3,4}|(?: \d\d){4})/, // 020 7946 0958, 01 99 00 12 34
];
const PHONE = new RegExp(
  `(?<![\\w/+]|\\d[ .])(?:${PHONE_SHAPES.map(({ source }) => source).join("|")})(?![\\w/+]|[ .]\\d)`,
  "g",
);

export function withoutContacts(text: string): string {
  return text.replace(EMAIL, "[e-mail]").replace(PHONE, "[phone]");
}

/** An idempotency key stays as it is: two redacted keys would make two payments look like one. */
function redactFields(fields: Fields): Fields {
  return JSON.parse(JSON.stringify(fields), (name, value: unknown) =>
    typeof value === "string" && name !== "idempotencyKey" ? withoutContacts(value) : value,
  );
}

/** Keeps e-mail addresses and phone numbers off the chain and out of the model's context. */
export const redactContacts: Guardrail = { name: "contacts", input: redactFields, output: redactFields };
