import {
  addDecoderSizePrefix,
  type Decoder,
  getAddressDecoder,
  getArrayDecoder,
  getBooleanDecoder,
  getConstantDecoder,
  getNullableDecoder,
  getStructDecoder,
  getU8Decoder,
  getU16Decoder,
  getU32Decoder,
  getUtf8Decoder,
} from "@solana/kit";

// Metaplex's own client needs its Umi framework, and refuses the short accounts of older tokens.

const METADATA_KEY = 4;
/** The token standards `ProgrammableNonFungible` and `ProgrammableNonFungibleEdition`. */
export const PROGRAMMABLE_STANDARDS: readonly unknown[] = [4, 5];

const [address, flag] = [getAddressDecoder(), getBooleanDecoder()];
/** Padded with zeros, which the decoder drops. */
const text = addDecoderSizePrefix(getUtf8Decoder(), getU32Decoder());
/** An account from before the field was added ends where it would begin. */
const addedLater = <T>(field: Decoder<T>): Decoder<T | null> =>
  getNullableDecoder(getNullableDecoder(field), { prefix: null });

const creator = getStructDecoder([
  ["address", address],
  ["verified", flag],
  ["share", getU8Decoder()],
]);
const collection = getStructDecoder([
  ["verified", flag],
  ["address", address],
]);

/** A Token Metadata account, as far as Purser reads it. */
export const METADATA_LAYOUT = getStructDecoder([
  ["key", getConstantDecoder(Uint8Array.of(METADATA_KEY))],
  ["updateAuthority", address],
  ["mint", address],
  ["name", text],
  ["symbol", text],
  ["uri", text],
  ["royaltyBps", getU16Decoder()],
  ["creators", getNullableDecoder(getArrayDecoder(creator))],
  ["primarySaleHappened", flag],
  ["mutable", flag],
  ["editionNonce", addedLater(getU8Decoder())],
  ["tokenStandard", addedLater(getU8Decoder())],
  ["collection", addedLater(collection)],
]);
