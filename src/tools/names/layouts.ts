import {
  fixDecoderSize,
  getAddressDecoder,
  getBytesDecoder,
  getI64Decoder,
  getStructDecoder,
  getU8Decoder,
  getU16Decoder,
  getU32Decoder,
} from "@solana/kit";

// The name services' own clients fetch accounts for themselves, so only their layouts are declared here.

const address = getAddressDecoder();

/** Every account of the Name Service starts so. */
export const SNS_HEADER = getStructDecoder([
  ["parent", address],
  ["owner", address],
  ["class", address],
]);

export const SNS_RECORD_V1 = getStructDecoder([
  ["header", SNS_HEADER],
  ["target", address],
  ["signature", fixDecoderSize(getBytesDecoder(), 64)],
]);

/** As it is where both validations are Solana signatures, and the content is an address. */
export const SNS_RECORD_V2 = getStructDecoder([
  ["header", SNS_HEADER],
  ["stalenessValidation", getU16Decoder()],
  ["associationValidation", getU16Decoder()],
  ["contentBytes", getU32Decoder()],
  ["writtenBy", address],
  ["signedBy", address],
  ["target", address],
]);

export const SNS_NFT_RECORD = getStructDecoder([["state", getU8Decoder()]]);

/** An account of the Solana Record Service. */
export const SOL_RECORD = getStructDecoder([
  ["tag", getU8Decoder()],
  ["class", address],
  ["ownerType", getU8Decoder()],
  ["owner", address],
  ["isFrozen", getU8Decoder()],
  ["expiry", getI64Decoder()],
]);
