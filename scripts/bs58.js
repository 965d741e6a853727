// Stands in for the package of the same name, through which @solana/web3.js reads and writes every address.
import { fromBase58, toBase58 } from "@exodus/bytes/base58.js";

export default {
  encode: (bytes) => toBase58(bytes instanceof Uint8Array ? bytes : Uint8Array.from(bytes)),
  decode(text) {
    try {
      return fromBase58(text, "buffer");
    } catch {
      throw new Error("Non-base58 character");
    }
  },
};
