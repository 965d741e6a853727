import { getAddressDecoder, getNullableDecoder, getStructDecoder, getU32Decoder, getU64Decoder } from "@solana/kit";

// The upgradeable loader's own client needs an older @solana/kit.

export const PROGRAM_LAYOUT = getStructDecoder([
  ["tag", getU32Decoder()],
  ["programData", getAddressDecoder()],
]);

/** The program's code follows it. */
export const PROGRAM_DATA_HEADER = getStructDecoder([
  ["tag", getU32Decoder()],
  ["slot", getU64Decoder()],
  ["upgradeAuthority", getNullableDecoder(getAddressDecoder(), { noneValue: "zeroes" })],
]);
