import { toBase58 } from "@exodus/bytes/base58.js";
import type { Address } from "@solana/addresses";
import type { getCompiledTransactionMessageDecoder } from "@solana/transaction-messages";

export type AnyMessage = ReturnType<ReturnType<typeof getCompiledTransactionMessageDecoder>["decode"]>;
export type Version1 = Extract<AnyMessage, { version: 1 }>;

/** The mask's bits for each value of a version 1 message's config, in the order of the values. */
export const CONFIG_BITS = {
  priorityFee: 0b11,
  computeUnitLimit: 0b100,
  loadedAccountsDataSizeLimit: 0b1000,
  heapSize: 0b10000,
};
const KEY_BYTES = 32;

/**
 * Reads exactly one version 1 message, or throws. Kit's decoder builds codecs for each instruction, and what it
 * reads must be encoded again to be trusted, which together take half as long as running the transaction.
 */
export function readVersion1(bytes: Buffer): Version1 {
  let offset = 1;
  const skip = (length: number): number => {
    offset += length;
    if (offset > bytes.length) throw new RangeError("the message is cut short");
    return offset - length;
  };
  const take = (length: number): Buffer => bytes.subarray(skip(length), offset);
  const number = (length: number): number => bytes.readUIntLE(skip(length), length);
  const list = <Item>(length: number, read: () => Item): Item[] => Array.from({ length }, read);

  const header = {
    numSignerAccounts: number(1),
    numReadonlySignerAccounts: number(1),
    numReadonlyNonSignerAccounts: number(1),
  };
  const configMask = number(4);
  const lifetimeToken = toBase58(take(KEY_BYTES));
  const [numInstructions, numStaticAccounts] = [number(1), number(1)];
  const staticAccounts = list(numStaticAccounts, () => toBase58(take(KEY_BYTES)) as Address);
  const configValues = Object.values(CONFIG_BITS)
    .filter((bits) => configMask & bits)
    .map((bits): Version1["configValues"][number] => {
      if ((configMask & bits) !== bits) throw new RangeError("the priority fee has only one of its bits");
      if (bits === CONFIG_BITS.priorityFee) return { kind: "u64", value: take(8).readBigUInt64LE() };
      return { kind: "u32", value: number(4) };
    });
  const instructionHeaders = list(numInstructions, () => ({
    programAccountIndex: number(1),
    numInstructionAccounts: number(1),
    numInstructionDataBytes: number(2),
  }));
  const instructionPayloads = instructionHeaders.map(({ numInstructionAccounts, numInstructionDataBytes }) => ({
    instructionAccountIndices: [...take(numInstructionAccounts)],
    instructionData: take(numInstructionDataBytes),
  }));
  if (offset < bytes.length) throw new RangeError("bytes follow the message");
  return {
    version: 1,
    header,
    configMask,
    configValues,
    lifetimeToken,
    numStaticAccounts,
    staticAccounts,
    numInstructions,
    instructionHeaders,
    instructionPayloads,
  };
}
