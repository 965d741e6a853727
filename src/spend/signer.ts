import { sign } from "node:crypto";
import { base58 } from "@scure/base";
import { keyPairFromSeed } from "../core/ed25519.ts";

export type Sign = (message: Uint8Array) => Promise<Uint8Array>;

/** Holds the wallet's key. Only the spend path is given one. */
export interface Signer {
  address: string;
  /** Set where it cannot sign the text of `sign_message`. */
  signsOnlyTransactions?: boolean;
  /** Set where it signs version 1 messages, of up to 4,032 bytes. Otherwise payouts keep to the older form. */
  signsVersion1?: boolean;
  /**
   * The 64-byte Ed25519 signature of a transaction message, or of a text's bytes. It must not send the transaction.
   * `signal` fires when the signature is no longer wanted: the time is up, or the call was cancelled.
   */
  sign(message: Uint8Array, options?: { signal: AbortSignal }): Promise<Uint8Array>;
}

/** Signs with `node:crypto`. `seed` is the first 32 bytes of a Solana secret key. */
export function signerFromSeed(seed: Uint8Array): Signer {
  const { privateKey, publicKey } = keyPairFromSeed(seed);
  return {
    address: base58.encode(publicKey),
    signsVersion1: true,
    sign: async (message) => sign(null, message, privateKey),
  };
}
