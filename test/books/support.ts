import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect } from "vitest";

export const ALWAYS = { since: "2020-01-01", until: "2100-01-01" };

export function unitsOf(amount, decimals) {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(decimals, "0"));
}

/** Each token's figures add up, and so do its entries. Gives the opening and closing balances in base units. */
export function expectBalanced({ balances, entries }, decimalsOf) {
  const ends = balances.map((row) => {
    const units = (amount) => unitsOf(amount, decimalsOf(row.token));
    const [opening, closing] = [units(row.opening), units(row.closing)];
    expect(opening + units(row.moneyIn) - units(row.moneyOut) - units(row.fees), row.token).toBe(closing);
    const own = entries.filter(({ token }) => token === row.token);
    expect(own.reduce((total, { amount }) => total + units(amount), opening)).toBe(closing);
    return [row.token, { opening, closing }];
  });
  return Object.fromEntries(ends);
}

export function expectShort({ content, structuredContent }) {
  expect(encode(content[0].text).length).toBeLessThan(2000);
  expect(encode(JSON.stringify(structuredContent)).length).toBeLessThan(2000);
}

/** The whole statement, from a JSON file. */
export async function wholeStatement(purser, input = {}) {
  const file = `${randomUUID()}.json`;
  await purser.call("get_statement", { ...ALWAYS, ...input, file });
  return JSON.parse(readFileSync(join(purser.env.PURSER_FILES_DIR, file), "utf8"));
}
