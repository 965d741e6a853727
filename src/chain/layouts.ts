import { type Decoder, isSolanaError, type ReadonlyUint8Array } from "@solana/kit";

/** Undefined for bytes that end before the layout does, or hold a value that it does not allow. More bytes may follow. */
export function decodeWhole<T>(layout: Decoder<T>, bytes: ReadonlyUint8Array): T | undefined {
  try {
    return layout.decode(bytes);
  } catch (error) {
    if (isSolanaError(error)) return undefined;
    throw error;
  }
}
