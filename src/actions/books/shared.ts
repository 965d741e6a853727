import { resolveToken } from "../../core/known-tokens.ts";
import type { PriceFinder } from "../../tools/books/values.ts";
import { getPastPrices } from "../../tools/coingecko/past-prices.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import type { Context } from "../context.ts";

/** Of a result's JSON. An address takes about two tokens for three characters, so this is under 2,000 tokens. */
const MOST_BYTES = 2750;

export async function subjectOf(
  { chain, wallet }: Context,
  { owner, token }: { owner?: string; token?: string },
): Promise<{ owner: string; token?: string }> {
  return {
    owner: owner ? await resolveAddress(chain, owner) : await wallet(),
    token: token && resolveToken((await chain.cluster()).network, token),
  };
}

/** Tokens on a test network are worth nothing, whatever they are called. */
export const priceFinder =
  (context: Context): PriceFinder =>
  async (wanted) => {
    if ((await context.chain.cluster()).network !== "mainnet") return { at: () => undefined, unlisted: new Set() };
    context.progress("Looking up prices");
    return getPastPrices(context, wanted);
  };

/** A byte outside ASCII can be a token by itself, so it counts double. */
function sizeOf(value: unknown): number {
  const json = JSON.stringify(value);
  return 2 * Buffer.byteLength(json) - json.length;
}

/** The first rows that fit in a result beside `rest`, in `share` of the room that is left. */
export async function fitting<Row>(
  { contacts }: Context,
  rows: readonly Row[],
  rest: object,
  share = 1,
): Promise<Row[]> {
  const book = await contacts.known();
  // Every result also lists the contacts that it mentions.
  const costOf = (value: unknown): number => sizeOf(value) + sizeOf(book.mentionedIn(JSON.stringify(value)));
  let room = (MOST_BYTES - costOf(rest)) * share;
  const over = rows.findIndex((row) => {
    room -= costOf(row);
    return room < 0;
  });
  return rows.slice(0, over < 0 ? undefined : over);
}
