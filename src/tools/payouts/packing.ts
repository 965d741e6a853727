import { setImmediate as yieldTurn } from "node:timers/promises";
import type { TransactionInstruction } from "@solana/web3.js";
import { getAccount } from "../../chain/accounts.ts";
import { LAMPORTS_PER_SIGNATURE } from "../../chain/fees.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL, spending } from "../../core/known-tokens.ts";
import type { Payment as StatedPayment } from "../../core/payments.ts";
import type { BatchRow } from "./batch.ts";
import type { Paying, Payment } from "./payments.ts";

/** A transaction may run 64 instructions, inner ones included, and the compute budget takes two. */
const MOST_CALLS = 62;

/** One transaction of a payout, in the shape of a plan's step. */
export interface PayoutStep {
  instructions: TransactionInstruction[];
  items: string[];
  payments: StatedPayment[];
  intent: { spends: Record<string, bigint>; recipients: string[] };
}

/** Whether one transaction has room for these instructions. */
export type Fits = (step: { instructions: TransactionInstruction[] }, wallet: string) => boolean;

function fits(payments: Payment[], wallet: string, fitsInTransaction: Fits): boolean {
  const instructions = payments.flatMap((payment) => payment.instructions);
  const calls = payments.reduce((total, { innerCalls }) => total + innerCalls, instructions.length);
  return calls <= MOST_CALLS && fitsInTransaction({ instructions }, wallet);
}

/** Each account is opened once, however many rows pay into it. */
function rentOf(payments: Payment[]): bigint {
  return sum(new Map(payments.filter(({ rent }) => rent > 0n).map(({ owner, rent }) => [owner, rent])).values());
}

function stepOf(payments: Payment<BatchRow>[], token: string): PayoutStep {
  return {
    instructions: payments.flatMap(({ instructions }) => instructions),
    items: payments.map(({ row }) => row.item),
    payments: payments.map(({ row, owner }) => ({
      to: owner,
      writtenAs: row.to === owner ? undefined : row.to,
      token,
      amount: row.amount.text,
    })),
    intent: {
      spends: spending([token, sum(payments.map(({ units }) => units))], [SOL, rentOf(payments)]),
      recipients: payments.map(({ owner }) => owner),
    },
  };
}

/** Fills each transaction in the list's order. Measuring one is dear, so each search starts at the last one's size. */
export async function packSteps(
  payments: Payment<BatchRow>[],
  token: string,
  paying: Paying,
  hasRoom: Fits,
): Promise<PayoutStep[]> {
  const steps: PayoutStep[] = [];
  for (let start = 0, size = 1; start < payments.length; start += size) {
    await yieldTurn();
    paying.signal.throwIfAborted();
    const holds = (count: number): boolean =>
      start + count <= payments.length && fits(payments.slice(start, start + count), paying.wallet, hasRoom);
    if (holds(size)) while (holds(size + 1)) size++;
    else while (size > 1 && !holds(--size));
    steps.push(stepOf(payments.slice(start, start + size), token));
  }
  return steps;
}

/** Each transaction is simulated alone, so only their sum shows that the last ones would fail. */
export async function assertAffordable(
  steps: PayoutStep[],
  payments: Payment[],
  token: string,
  paying: Paying,
): Promise<void> {
  const { chain, wallet } = paying;
  const [own, rentMinimum] = await Promise.all([getAccount(chain, wallet), chain.rent(0)]);
  const sent = token === SOL ? sum(payments.map(({ units }) => units)) : rentOf(payments);
  const [balance, cost] = [own?.lamports ?? 0n, sent + LAMPORTS_PER_SIGNATURE * BigInt(steps.length)];
  if (balance === cost || balance >= cost + rentMinimum) return;
  const problem = `The list takes ${formatSol(cost)} SOL with fees and rent, and the wallet has ${formatSol(balance)} SOL, of which it must keep ${formatSol(rentMinimum)}.`;
  const remedy = `Add ${formatSol(cost + rentMinimum - balance)} SOL, or shorten the list.`;
  throw new PurserError("INSUFFICIENT_FUNDS", problem, remedy);
}
