import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";

const PKCS8_ED25519_PREFIX = "302e020100300506032b657004220420";

export function keyPairFromSeed(seed: Buffer): { privateKey: KeyObject; publicKey: Buffer } {
  const key = Buffer.concat([Buffer.from(PKCS8_ED25519_PREFIX, "hex"), seed]);
  const privateKey = createPrivateKey({ key, format: "der", type: "pkcs8" });
  return { privateKey, publicKey: createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-32) };
}
