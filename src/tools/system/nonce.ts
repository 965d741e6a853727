import { getU32Decoder } from "@solana/kit";
import { getNonceDecoder, getNonceSize, type Nonce, NonceState, SystemInstruction } from "@solana-program/system";
import type { Account } from "../../chain/accounts.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";

/** Undefined for any other account. An emptied one keeps its old bytes, which then mean nothing. */
export function asNonce(account: Account | null): Nonce | undefined {
  if (account?.owner !== SYSTEM_PROGRAM || account.data.length !== getNonceSize()) return undefined;
  const nonce = decodeWhole(getNonceDecoder(), account.data);
  return nonce?.state === NonceState.Initialized ? nonce : undefined;
}

/** The account whose nonce an instruction advances, if that is what it does. */
export function nonceAdvancedBy({ program, accounts: [account], data }: Instruction): string | undefined {
  const tag = program === SYSTEM_PROGRAM ? decodeWhole(getU32Decoder(), data) : undefined;
  return tag === SystemInstruction.AdvanceNonceAccount ? account : undefined;
}
