import { PublicKey, SystemProgram, type TransactionInstruction } from "@solana/web3.js";
import { LAMPORTS_PER_SIGNATURE } from "../../chain/fees.ts";
import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import type { Recipient } from "../token/recipients.ts";

export function solTransfer(from: string, to: string, lamports: bigint): TransactionInstruction {
  return SystemProgram.transfer({ fromPubkey: new PublicKey(from), toPubkey: new PublicKey(to), lamports });
}

/** The chain refuses to leave an account above zero and under the rent minimum. */
export function assertReachesRent({ address, account }: Recipient, lamports: bigint, rentMinimum: bigint): void {
  const least = rentMinimum - (account?.lamports ?? 0n);
  if (lamports >= least) return;
  const problem = `${address} would hold less than the rent minimum of ${formatSol(rentMinimum)} SOL.`;
  throw new PurserError("INVALID_INPUT", problem, `Send at least ${formatSol(least)} SOL.`);
}

/** Checks that sending `lamports` and paying one fee leaves the wallet with the rent minimum, or with nothing. */
export function assertCanSend(balance: bigint, lamports: bigint, rentMinimum: bigint): void {
  const left = balance - lamports - LAMPORTS_PER_SIGNATURE;
  if (lamports > 0n && (left === 0n || left >= rentMinimum)) return;
  const everything = balance - LAMPORTS_PER_SIGNATURE;
  const problem =
    left > 0n
      ? `This would leave ${formatSol(left)} SOL in the wallet, under the rent minimum of ${formatSol(rentMinimum)} SOL.`
      : `The wallet has ${formatSol(balance)} SOL, which does not cover this and the fee of ${formatSol(LAMPORTS_PER_SIGNATURE)} SOL.`;
  const keepingRent = everything > rentMinimum ? `at most ${formatSol(everything - rentMinimum)} SOL, or ` : "";
  const remedy =
    everything > 0n ? `Send ${keepingRent}"all" (${formatSol(everything)} SOL).` : "Add SOL to the wallet.";
  throw new PurserError("INSUFFICIENT_FUNDS", problem, remedy);
}

/** For an operation that spends SOL only on rent and one fee. */
export function assertCanPayRent(balance: bigint, rent: bigint, rentMinimum: bigint): void {
  const cost = rent + LAMPORTS_PER_SIGNATURE;
  if (balance === cost || balance >= cost + rentMinimum) return;
  const problem = `This costs ${formatSol(cost)} SOL in fee and rent, and the wallet has ${formatSol(balance)} SOL, of which it must keep ${formatSol(rentMinimum)}.`;
  throw new PurserError(
    "INSUFFICIENT_FUNDS",
    problem,
    `Add ${formatSol(cost + rentMinimum - balance)} SOL to the wallet.`,
  );
}
