import { createHash } from "node:crypto";
import { toBase58 } from "@exodus/bytes/base58.js";
import { MAX_SEED_LENGTH, PublicKey } from "@solana/web3.js";
import { isCurvePoint } from "../core/curve.ts";
import { publicKeyOf } from "./public-key.ts";

const MARKER = Buffer.from("ProgramDerivedAddress");

/** A program-derived address. A seed that is text stands for its UTF-8 bytes. */
export function deriveAddress(program: string, seeds: readonly (string | Uint8Array | PublicKey)[]): string {
  const bytes = seeds.map((seed) => (seed instanceof PublicKey ? seed.toBuffer() : Buffer.from(seed)));
  if (bytes.some(({ length }) => length > MAX_SEED_LENGTH)) throw new TypeError("Max seed length exceeded");
  const suffix = Buffer.concat([publicKeyOf(program).toBuffer(), MARKER]);
  const input = Buffer.concat([...bytes, Buffer.of(0), suffix]);
  for (let bump = 255; bump > 0; bump--) {
    input[input.length - suffix.length - 1] = bump;
    const hash = createHash("sha256").update(input).digest();
    if (!isCurvePoint(hash)) return toBase58(hash);
  }
  throw new Error("Unable to find a viable program address nonce");
}

/** False for a program-derived address, which no private key controls. */
export function isOnCurve(address: string): boolean {
  return isCurvePoint(publicKeyOf(address).toBuffer());
}
