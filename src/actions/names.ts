import { z } from "zod";
import { isName } from "../core/address.ts";
import { quoteName } from "../core/address-book.ts";
import { looksOf, mayBeName, nameKey, symbolLike } from "../core/contact-name.ts";
import { PurserError } from "../core/errors.ts";
import { findToken } from "../core/known-tokens.ts";
import { asListed, inArgument, isNullText, parseArguments } from "./arguments.ts";
import type { Contacts } from "./context.ts";
import type { Action } from "./define.ts";
import { NAMED_BY_PARSER } from "./fields.ts";
import { schemasOf } from "./schemas.ts";

type Fields = Record<string, unknown>;
type Kind = "address" | "token";

function kindOf(schema: z.core.$ZodType): Kind | undefined {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodArray)
    return kindOf(schema.unwrap());
  if (schema instanceof z.ZodPipe) return kindOf(schema.out);
  return schema instanceof z.ZodTransform ? NAMED_BY_PARSER.get(schema.def.transform) : undefined;
}

const bare = (text: string): string => text.trim().replace(/^\$/, "");

/** An address, a link, a `.sol` name or a built-in symbol is never looked up. */
const needsLookUp = (value: unknown): value is string =>
  typeof value === "string" &&
  mayBeName(value) &&
  !isNullText(value) &&
  !isName(nameKey(value)) &&
  !findToken("mainnet", bare(value));

/** A contact, or a token that this wallet made. It must be the only one that the text could pass for. */
async function findMint(text: string, contacts: Contacts, isOwnNetwork: boolean): Promise<string | undefined> {
  const [book, own] = await Promise.all([contacts.book(), isOwnNetwork ? contacts.ownTokens() : []]);
  const looks = looksOf(text);
  const isAlike = (other: string): boolean => looksOf(other).some((look) => looks.includes(look));
  const made = symbolLike(text) ? [] : own.filter(({ symbol }) => isAlike(bare(symbol)));
  if (made.length === 0) return book.resolve(text);
  const named = book.near(text).filter(({ name }) => isAlike(name));
  const meanings = new Map([
    ...named.map(({ name, address }) => [address, `the contact ${quoteName(name)}`] as const),
    ...made.map(({ mint }) => [mint, "made by this wallet"] as const),
  ]);
  const isExact = !!book.find(text) || made.some(({ symbol }) => nameKey(bare(symbol)) === nameKey(text));
  if (isExact && meanings.size === 1) return made[0]?.mint;
  const listed = [...meanings].slice(0, 5).map(([mint, what]) => `${mint} (${what})`);
  const problem = `This symbol is ${isExact ? "ambiguous" : "not exact"}: it could mean ${listed.join(" or ")}.`;
  throw new PurserError("INVALID_INPUT", problem, "Ask the user which is meant, and give its mint address.");
}

/**
 * Parses a call's arguments, with each name replaced by its address. So no action meets a contact, and a call by name
 * has the fingerprint of the same call by address.
 */
export async function readArguments(action: Action, given: Fields, contacts: Contacts): Promise<Fields> {
  const { input, inputJson } = schemasOf(action);
  const isOwnNetwork = action.kind === "write" || !(action.network || given.network);
  const resolved = { ...given };
  for (const [name, schema] of Object.entries(input)) {
    const kind = given[name] !== undefined && kindOf(schema);
    const value = kind && asListed(given[name], inputJson.properties[name] ?? {});
    if (![value].flat().some(needsLookUp)) continue;
    const resolve = async (item: unknown): Promise<unknown> => {
      if (!needsLookUp(item)) return item;
      const found =
        kind === "token" ? findMint(bare(item), contacts, isOwnNetwork) : (await contacts.book()).resolve(item);
      return (await found) ?? item;
    };
    try {
      resolved[name] = await (Array.isArray(value) ? Promise.all(value.map(resolve)) : resolve(value));
    } catch (error) {
      throw inArgument(name, error);
    }
  }
  return parseArguments(action, resolved);
}
