import type { PublicKey, TransactionInstruction } from "@solana/web3.js";
import { publicKeyOf } from "../chain/public-key.ts";

const [KEY, SIGNATURE, HEADER] = [32, 64, 3];
/** The version, the config's mask, two counts, and the priority fee with two limits. */
const VERSION_1_FIELDS = 1 + 4 + 2 + 16;
const VERSION_1_INSTRUCTION_HEADER = 4;

/** The bytes that a legacy transaction spends on saying a length. */
const prefix = (length: number): number => (length < 0x80 ? 1 : length < 0x4000 ? 2 : 3);

/** Instructions mostly share their keys' objects, and spelling a key is the dear part. */
const countOf = (keys: PublicKey[]): number => new Set([...new Set(keys)].map(String)).size;

/** The size of a transaction with no lookup table, without compiling it. Packing asks this of every candidate. */
export function sizeOf(
  instructions: TransactionInstruction[],
  payer: string,
  version?: 1,
): { bytes: number; accounts: number } {
  const metas = [{ pubkey: publicKeyOf(payer), isSigner: true }, ...instructions.flatMap(({ keys }) => keys)];
  const accounts = countOf([...metas.map(({ pubkey }) => pubkey), ...instructions.map(({ programId }) => programId)]);
  const signers = countOf(metas.filter(({ isSigner }) => isSigner).map(({ pubkey }) => pubkey));
  // The blockhash is as long as a key.
  let bytes = HEADER + signers * SIGNATURE + (accounts + 1) * KEY;
  bytes += version === 1 ? VERSION_1_FIELDS : prefix(signers) + prefix(accounts) + prefix(instructions.length);
  for (const { keys, data } of instructions) {
    const header = version === 1 ? VERSION_1_INSTRUCTION_HEADER : 1 + prefix(keys.length) + prefix(data.length);
    bytes += header + keys.length + data.length;
  }
  return { bytes, accounts };
}
