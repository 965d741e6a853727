import { createPrivateKey, createPublicKey, type KeyObject, verify } from "node:crypto";
import { base58 } from "@scure/base";

const PKCS8_ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** `seed` is the first 32 bytes of a Solana secret key. */
export function keyPairFromSeed(seed: Uint8Array): { privateKey: KeyObject; publicKey: Buffer } {
  const key = Buffer.concat([PKCS8_ED25519_PREFIX, seed]);
  const privateKey = createPrivateKey({ key, format: "der", type: "pkcs8" });
  return { privateKey, publicKey: createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-32) };
}

export function isSignedBy(address: string, message: Uint8Array, signature: Uint8Array): boolean {
  const x = Buffer.from(base58.decode(address)).toString("base64url");
  return verify(null, message, createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } }), signature);
}
