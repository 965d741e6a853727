import { parseJsonWithBigInts } from "@solana/rpc-spec-types";

/**
 * A run of plain strings; any one string, even one that never ends; or a number. Each string of a run and each
 * escape takes room on the matcher's stack, so a run is bounded and holds no escapes.
 */
const TOKEN = /(?:"[^"\\]*"[^"\d-]*){1,100}|"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/gs;
const PLAIN_INTEGER = /^-?\d{1,20}$/;

/**
 * Parses JSON with every integer as a bigint. Kit's parser gives the same, but copies the text a character at a
 * time, which was a tenth of a long payout. Here each number is set aside, and its index is parsed in its place.
 */
export function parseExactJson(text: string): unknown {
  const numbers: unknown[] = [];
  const indexed = text.replace(TOKEN, (token) => {
    if (token[0] === '"') return token;
    // The spaces keep malformed numbers from joining into a valid one.
    return ` ${numbers.push(PLAIN_INTEGER.test(token) ? BigInt(token) : parseJsonWithBigInts(token)) - 1} `;
  });
  const restore = (value: unknown): unknown => {
    if (typeof value === "number") return numbers[value];
    if (Array.isArray(value)) return value.map(restore);
    if (typeof value !== "object" || value === null) return value;
    const fields = value as Record<string, unknown>;
    for (const name of Object.keys(fields)) fields[name] = restore(fields[name]);
    return fields;
  };
  return restore(JSON.parse(indexed));
}
