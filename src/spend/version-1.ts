import type { MessageV0 } from "@solana/web3.js";
import { publicKeyOf } from "../chain/public-key.ts";

export const VERSION_1_BYTES = 4096;
/** What the older forms get unasked. In version 1, no limit means zero. */
const LOADED_BYTES = 64 * 1024 * 1024;
const PREFIX = 0x81;
/** Says that the config holds a priority fee, a limit on compute units and one on loaded bytes, in that order. */
const CONFIG_MASK = 0b1111;

/** Throws a RangeError if the value does not fit. */
function littleEndian(value: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}

const u8 = (value: number): Buffer => littleEndian(value, 1);

/**
 * The same accounts and instructions as a version 1 message. Its priority fee is a total in lamports.
 * Kit's encoder gives the same bytes, but builds codecs for each instruction and decodes each address four times.
 */
export function encodeVersion1(message: MessageV0, units: bigint, priorityFeeLamports: bigint): Uint8Array {
  const { header, staticAccountKeys: keys, compiledInstructions: instructions } = message;
  const { numRequiredSignatures, numReadonlySignedAccounts, numReadonlyUnsignedAccounts } = header;
  const fee = Buffer.alloc(8);
  fee.writeBigUInt64LE(priorityFeeLamports);
  return Buffer.concat([
    ...[PREFIX, numRequiredSignatures, numReadonlySignedAccounts, numReadonlyUnsignedAccounts].map(u8),
    littleEndian(CONFIG_MASK, 4),
    publicKeyOf(message.recentBlockhash).toBuffer(),
    u8(instructions.length),
    u8(keys.length),
    ...keys.map((key) => key.toBuffer()),
    fee,
    littleEndian(Number(units), 4),
    littleEndian(LOADED_BYTES, 4),
    ...instructions.flatMap(({ programIdIndex, accountKeyIndexes, data }) => [
      u8(programIdIndex),
      u8(accountKeyIndexes.length),
      littleEndian(data.length, 2),
    ]),
    ...instructions.flatMap(({ accountKeyIndexes, data }) => [Buffer.from(accountKeyIndexes), data]),
  ]);
}
