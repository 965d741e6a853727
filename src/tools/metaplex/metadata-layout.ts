import {
  createDecoder,
  type Decoder,
  fixDecoderSize,
  getAddressCodec,
  getArrayCodec,
  getBooleanCodec,
  getBytesDecoder,
  getConstantDecoder,
  getNullableCodec,
  getNullableDecoder,
  getStructCodec,
  getStructDecoder,
  getU8Codec,
  getU16Codec,
} from "@solana/kit";
import { decodeWhole } from "../../chain/layouts.ts";
import { TEXT } from "./borsh.ts";

// Metaplex's own client needs its Umi framework, and refuses the short accounts of older tokens.

/** The first byte of an account. */
export const KEYS = { metadata: 4, collectionAuthority: 9, tokenRecord: 11, delegate: 12, holderDelegate: 14 } as const;
export const STANDARDS = { programmable: 4, programmablePrint: 5 } as const;
export const PROGRAMMABLE_STANDARDS: readonly unknown[] = Object.values(STANDARDS);
/** The most bytes that the program takes. */
export const MOST_BYTES = { name: 32, symbol: 10, uri: 200 } as const;

const [address, flag, u8] = [getAddressCodec(), getBooleanCodec(), getU8Codec()];
const skipped = (bytes: number): Decoder<unknown> => fixDecoderSize(getBytesDecoder(), bytes);
/** An account from before the field was added ends where it would begin. */
const addedLater = <T>(field: Decoder<T>): Decoder<T | null> =>
  getNullableDecoder(getNullableDecoder(field), { prefix: null });
/** Shortened creator lists have left stray bytes in old accounts, and the program takes those for nothing too. */
const orNull = <T>(field: Decoder<T>): Decoder<T | null> =>
  createDecoder({ read: (bytes, offset) => [decodeWhole(field, bytes.slice(offset)) ?? null, bytes.length] });

const creator = getStructCodec([
  ["address", address],
  ["verified", flag],
  ["share", u8],
]);
const collection = getStructDecoder([
  ["verified", flag],
  ["address", address],
]);
const rules = getStructDecoder([
  ["uses", getNullableDecoder(skipped(17))],
  ["collectionDetails", getNullableDecoder(skipped(9))],
  ["hasRules", getConstantDecoder(Uint8Array.of(1, 0))],
  ["ruleSet", getNullableDecoder(address)],
]);

const writable = [
  ["name", TEXT],
  ["symbol", TEXT],
  ["uri", TEXT],
  ["royaltyBps", getU16Codec()],
  ["creators", getNullableCodec(getArrayCodec(creator))],
] as const;

/** What an update replaces, all at once. */
export const WRITABLE_FIELDS = getStructCodec(writable);

/** How the arguments of `Update` begin. */
export const UPDATE_ARGUMENTS = getStructCodec([
  ["heir", getNullableCodec(address)],
  ["fields", getNullableCodec(WRITABLE_FIELDS)],
  ["primarySaleHappened", getNullableCodec(flag)],
  ["mutable", getNullableCodec(flag)],
]);

/** A Token Metadata account, as far as Purser reads it. */
export const METADATA_LAYOUT = getStructDecoder([
  ["key", getConstantDecoder(Uint8Array.of(KEYS.metadata))],
  ["updateAuthority", address],
  ["mint", address],
  ...writable,
  ["primarySaleHappened", flag],
  ["mutable", flag],
  ["editionNonce", addedLater(u8)],
  ["tokenStandard", addedLater(u8)],
  ["collection", addedLater(collection)],
  ["rules", orNull(rules)],
]);

export type MetadataAccount = ReturnType<typeof METADATA_LAYOUT.decode>;

/** A power that an update authority or a holder has lent out. */
export const DELEGATE_RECORD = getStructDecoder([
  ["keyAndBump", skipped(2)],
  ["mint", address],
  ["delegate", address],
  ["grantor", address],
]);

/** The older form, which does not say to whom. */
export const COLLECTION_AUTHORITY_RECORD = getStructDecoder([
  ["keyAndBump", skipped(2)],
  ["grantor", getNullableDecoder(address)],
]);
