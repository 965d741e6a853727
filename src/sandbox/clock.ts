import { createHash } from "node:crypto";
import { base58 } from "@scure/base";

export const SLOT_MS = 400;
export const SLOTS_PER_EPOCH = 432_000;
export const BLOCKHASH_WINDOW = 150;
/** LiteSVM's bundled programs were deployed at the start of epoch 1036, and run only in later slots. */
export const FIRST_SLOT = 1036 * SLOTS_PER_EPOCH + 1;
const HEIGHT_OFFSET = 26;

export interface Genesis {
  hash: string;
  createdMs: number;
}

/** The chain at one instant. No block is stored: each follows from the time since genesis. */
export interface Moment {
  genesis: Genesis;
  height: number;
  slot: number;
  epoch: number;
  unixSeconds: number;
}

export function timeOfBlock(genesis: Genesis, height: number): number {
  return Math.floor((genesis.createdMs + height * SLOT_MS) / 1000);
}

export function momentAt(genesis: Genesis, skippedSlots: number, nowMs: number): Moment {
  const height = Math.max(0, Math.floor((nowMs - genesis.createdMs) / SLOT_MS));
  const slot = FIRST_SLOT + height + skippedSlots;
  const epoch = Math.floor(slot / SLOTS_PER_EPOCH);
  return { genesis, height, slot, epoch, unixSeconds: timeOfBlock(genesis, height) };
}

/** A blockhash ends with its height, so that checking one needs no list of recent blocks. */
function blockhashAt(genesis: Genesis, height: number): string {
  const bytes = createHash("sha256").update(`${genesis.hash}:${height}`).digest();
  bytes.writeUIntBE(height, HEIGHT_OFFSET, 6);
  return base58.encode(bytes);
}

export function latestBlockhash(now: Moment): { blockhash: string; lastValidBlockHeight: number } {
  return { blockhash: blockhashAt(now.genesis, now.height), lastValidBlockHeight: now.height + BLOCKHASH_WINDOW };
}

export function isBlockhashValid(now: Moment, blockhash: string): boolean {
  const height = Buffer.from(base58.decode(blockhash)).readUIntBE(HEIGHT_OFFSET, 6);
  const age = now.height - height;
  return age >= 0 && age <= BLOCKHASH_WINDOW && blockhashAt(now.genesis, height) === blockhash;
}
