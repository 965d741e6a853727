import { PublicKey } from "@solana/web3.js";

/** A program-derived address. A seed that is text stands for its UTF-8 bytes. */
export function deriveAddress(program: string, seeds: readonly (string | Uint8Array | PublicKey)[]): string {
  const bytes = seeds.map((seed) => (seed instanceof PublicKey ? seed.toBuffer() : Buffer.from(seed)));
  return PublicKey.findProgramAddressSync(bytes, new PublicKey(program))[0].toBase58();
}

/** False for a program-derived address, which no private key controls. */
export function isOnCurve(address: string): boolean {
  return PublicKey.isOnCurve(address);
}
