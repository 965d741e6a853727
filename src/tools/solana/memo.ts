import { PublicKey, TransactionInstruction } from "@solana/web3.js";

export const MEMO_PROGRAM = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";

/** The instruction for a memo, or none. */
export function memoInstructions(text: string | undefined): TransactionInstruction[] {
  if (text === undefined) return [];
  return [new TransactionInstruction({ programId: new PublicKey(MEMO_PROGRAM), keys: [], data: Buffer.from(text) })];
}
