import { PublicKey, TransactionInstruction } from "@solana/web3.js";
import { MEMO_PROGRAM } from "../../core/programs.ts";

/** The instruction for a memo, or none. */
export function memoInstructions(text: string | undefined): TransactionInstruction[] {
  if (text === undefined) return [];
  return [new TransactionInstruction({ programId: new PublicKey(MEMO_PROGRAM), keys: [], data: Buffer.from(text) })];
}
