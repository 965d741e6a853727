import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { base58 } from "@scure/base";

export type Sign = (message: Uint8Array) => Promise<Uint8Array>;

/** Holds the wallet's key. Only the spend path is given one. */
export interface Signer {
  address: string;
  /** The 64-byte Ed25519 signature of a transaction message. It must not send the transaction. */
  sign(message: Uint8Array): Promise<Uint8Array>;
}

const PKCS8_ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** Signs with `node:crypto`. `seed` is the first 32 bytes of a Solana secret key. */
export function signerFromSeed(seed: Uint8Array): Signer {
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_ED25519_PREFIX, seed]), format: "der", type: "pkcs8" });
  const publicKey = createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32);
  return { address: base58.encode(publicKey), sign: async (message) => sign(null, message, key) };
}
