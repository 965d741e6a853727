// What @solana/addresses takes from @solana/codecs-strings, whose base58 does bigint arithmetic for each character.
import { fromBase58, toBase58 } from "@exodus/bytes/base58.js";
import { createDecoder, createEncoder } from "@solana/kit";

export const getBase58Encoder = () =>
  createEncoder({
    getSizeFromValue: (text) => fromBase58(text).length,
    write(text, bytes, offset) {
      const decoded = fromBase58(text);
      bytes.set(decoded, offset);
      return offset + decoded.length;
    },
  });

export const getBase58Decoder = () =>
  createDecoder({ read: (bytes, offset) => [toBase58(bytes.subarray(offset)), bytes.length] });
