import { createHash } from "node:crypto";

/** Random choices that depend only on `seed`. */
export function dice(seed) {
  let [bytes, used] = [Buffer.from(seed), Infinity];
  const next = () => {
    if (used >= 64) [bytes, used] = [createHash("sha512").update(bytes).digest(), 0];
    used += 2;
    return bytes.readUInt16LE(used - 2) / 0x10000;
  };
  return { chance: (share) => next() < share, pick: (list) => list[Math.floor(next() * list.length)] };
}
