import {
  ACCOUNT_SIZE,
  createCloseAccountInstruction,
  createInitializeAccount3Instruction,
  createSyncNativeInstruction,
  createTransferInstruction,
  NATIVE_MINT,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { seededAccount } from "../../../chain/seeded-account.ts";
import { PurserError } from "../../../core/errors.ts";
import { WRAPPED_SOL } from "../../../core/known-tokens.ts";
import { TOKEN_PROGRAM } from "../../../core/programs.ts";
import { solTransfer } from "../../system/sol-transfer.ts";
import { openTokenAccount } from "../open-token-account.ts";
import type { Destination } from "../recipients.ts";
import type { Draw } from "../token-transfer.ts";

/** Wrapping counts against no limit, so the SOL must stay where only the wallet can take it. */
export function assertUnshared({ existing, address, owner }: Destination): void {
  const other = [existing?.state.delegate, existing?.state.closeAuthority].find((key) => key && String(key) !== owner);
  if (!other) return;
  const problem = `${other} could take SOL from ${address}, the wallet's account for wrapped SOL.`;
  throw new PurserError("UNSAFE_RECIPIENT", problem, "Close that account first, with unwrap_sol.");
}

export function wrap({ owner, address, existing }: Destination, lamports: bigint): TransactionInstruction[] {
  return [
    ...(existing ? [] : [openTokenAccount(owner, owner, { address: WRAPPED_SOL, program: TOKEN_PROGRAM })]),
    solTransfer(owner, address, lamports),
    createSyncNativeInstruction(new PublicKey(address)),
  ];
}

/** Only closing an account unwraps, so a part goes through one that lasts for a single transaction. */
export async function partUnwrapper(
  wallet: string,
  seed: string,
  rent: bigint,
): Promise<(draws: Draw[]) => TransactionInstruction[]> {
  const owner = new PublicKey(wallet);
  const { key, create } = await seededAccount(wallet, seed, { programId: TOKEN_PROGRAM_ID, space: ACCOUNT_SIZE, rent });
  return (draws) => [
    create,
    createInitializeAccount3Instruction(key, NATIVE_MINT, owner),
    ...draws.map(({ account, units }) => createTransferInstruction(new PublicKey(account), key, owner, units)),
    createCloseAccountInstruction(key, owner, owner),
  ];
}
