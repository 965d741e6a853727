import type { Blockhash } from "@solana/kit";
import {
  getCompiledTransactionMessageEncoder,
  getTransactionConfigMask,
  getTransactionConfigValues,
} from "@solana/transaction-messages";
import type { MessageV0 } from "@solana/web3.js";
import { rpcAddress } from "../chain/accounts.ts";

export const VERSION_1_BYTES = 4096;
/** What the older forms get unasked. In version 1, no limit means zero. */
const LOADED_BYTES = 64 * 1024 * 1024;

/** The same accounts and instructions as a version 1 message. Its priority fee is a total in lamports. */
export function encodeVersion1(message: MessageV0, units: bigint, priorityFeeLamports: bigint): Uint8Array {
  const { header, staticAccountKeys, compiledInstructions } = message;
  const config = { priorityFeeLamports, computeUnitLimit: Number(units), loadedAccountsDataSizeLimit: LOADED_BYTES };
  return getCompiledTransactionMessageEncoder().encode({
    version: 1,
    header: {
      numSignerAccounts: header.numRequiredSignatures,
      numReadonlySignerAccounts: header.numReadonlySignedAccounts,
      numReadonlyNonSignerAccounts: header.numReadonlyUnsignedAccounts,
    },
    configMask: getTransactionConfigMask(config),
    configValues: getTransactionConfigValues(config),
    lifetimeToken: message.recentBlockhash as Blockhash,
    numStaticAccounts: staticAccountKeys.length,
    staticAccounts: staticAccountKeys.map((key) => rpcAddress(key.toBase58())),
    numInstructions: compiledInstructions.length,
    instructionHeaders: compiledInstructions.map(({ programIdIndex, accountKeyIndexes, data }) => ({
      programAccountIndex: programIdIndex,
      numInstructionAccounts: accountKeyIndexes.length,
      numInstructionDataBytes: data.length,
    })),
    instructionPayloads: compiledInstructions.map(({ accountKeyIndexes, data }) => ({
      instructionAccountIndices: accountKeyIndexes,
      instructionData: data,
    })),
  }) as Uint8Array;
}
