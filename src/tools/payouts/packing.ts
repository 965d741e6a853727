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

/** A transaction may run 64 instructions, inner ones included. Before version 1, the compute budget takes two. */
const MOST_CALLS = 64;
const BUDGET_CALLS = 2;

/** One transaction of a payout, in the shape of a plan's step. */
export interface PayoutStep {
  instructions: TransactionInstruction[];
  version?: 1;
  items: string[];
  payments: StatedPayment[];
  intent: { spends: Record<string, bigint>; recipients: string[] };
}

type Draft = Pick<PayoutStep, "instructions" | "version">;

/** What the spend path knows of the forms that a transaction can take. */
export interface Forms {
  /** Whether one transaction has room for these instructions. */
  fits(step: Draft, wallet: string): boolean;
  /** Whether the node runs these as version 1. Absent where the signer is not known to sign that form. */
  takesVersion1?(step: Draft, wallet: string): Promise<boolean>;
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

/** Fills each transaction in the list's order. Each search starts at the last one's size, which is mostly right. */
async function pack<Each extends Payment>(
  payments: Each[],
  paying: Paying,
  hasRoom: (payments: Each[]) => boolean,
): Promise<Each[][]> {
  const groups: Each[][] = [];
  for (let start = 0, size = 1; start < payments.length; start += size) {
    await yieldTurn();
    paying.signal.throwIfAborted();
    const holds = (count: number): boolean =>
      start + count <= payments.length && hasRoom(payments.slice(start, start + count));
    if (holds(size)) while (holds(size + 1)) size++;
    else while (size > 1 && !holds(--size));
    groups.push(payments.slice(start, start + size));
  }
  return groups;
}

/** Uses version 1 where it saves a transaction and is taken, and then only for those that need its room. */
export async function packSteps(
  payments: Payment<BatchRow>[],
  token: string,
  paying: Paying,
  { fits, takesVersion1 }: Forms,
): Promise<PayoutStep[]> {
  const hasRoom = (some: Payment[], version?: 1): boolean => {
    const instructions = some.flatMap((payment) => payment.instructions);
    const calls = some.reduce((total, { innerCalls }) => total + innerCalls, instructions.length);
    return calls + (version ? 0 : BUDGET_CALLS) <= MOST_CALLS && fits({ instructions, version }, paying.wallet);
  };
  const legacy = await pack(payments, paying, hasRoom);
  if (takesVersion1 && legacy.length > 1) {
    const wide = await pack(payments, paying, (some) => hasRoom(some, 1));
    const fullest = wide.reduce((most, some) => (some.length > most.length ? some : most));
    if (wide.length < legacy.length && (await takesVersion1(stepOf(fullest, token), paying.wallet)))
      return wide.map((some) => ({ ...stepOf(some, token), version: hasRoom(some) ? undefined : 1 }));
  }
  return legacy.map((some) => stepOf(some, token));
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
