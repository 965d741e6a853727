import type { Chain } from "../../chain/rpc/connection.ts";
import { isName } from "../../core/address.ts";
import type { Wait } from "../../core/deadline.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Batch } from "./batch.ts";
import type { Ledger } from "./history.ts";
import { counted, namedLines } from "./lines.ts";
import { findOverlap } from "./overlap.ts";
import { ownersOf } from "./owners.ts";
import { assertAffordable, type Forms, type PayoutStep, packSteps } from "./packing.ts";
import { type Payment, solPayments, tokenPayments } from "./payments.ts";
import { totalOf } from "./payout-list.ts";

const MOST_NAMES = 10;

export interface PayoutContext extends Wait, Ledger, Forms {
  chain: Chain;
  wallet(): Promise<string>;
  progress(message: string, done: number, total: number): void;
}

export interface PayoutPlan {
  summary: string;
  steps: PayoutStep[];
  details: {
    token: string;
    rows: number;
    total: string;
    paid: number;
    skipped?: number;
    skipPaidSince?: string;
    transactionCount: number;
    names?: string[];
  };
  warnings: string[];
  doubts: string[];
  named: string[];
}

function* recipientWarnings(payments: Payment[], wallet: string): Generator<string> {
  const times = new Map<string, number>();
  for (const { owner } of payments) times.set(owner, (times.get(owner) ?? 0) + 1);
  const rowsWhere = (test: (owner: string) => boolean): Payment["row"][] =>
    payments.filter(({ owner }) => test(owner)).map(({ row }) => row);
  const [repeated, own] = [rowsWhere((owner) => times.get(owner) !== 1), rowsWhere((owner) => owner === wallet)];
  if (repeated.length > 0) yield `A recipient is repeated, and each of its rows is paid: ${namedLines(repeated)}.`;
  if (own.length > 0) yield `The recipient is this wallet itself on ${namedLines(own)}.`;
}

function namesOf(named: Payment[]): string[] | undefined {
  const names = [...new Set(named.map(({ row, owner }) => `${quoteStranger(row.to)} is ${owner}`))];
  if (names.length === 0) return undefined;
  return names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), `and ${names.length - MOST_NAMES} more`] : names;
}

/** Checks the rows that are still due, against earlier payments and the chain, and packs them into transactions. */
export async function planPayout(
  { token, rows, warnings }: Batch,
  skipPaidSince: string | undefined,
  context: PayoutContext,
): Promise<PayoutPlan> {
  const { chain, signal, deadline, done, progress } = context;
  const open = rows.filter(({ item }) => !done.has(item));
  const wallet = await context.wallet();
  const { due, skipped, ...overlap } = await findOverlap({ rows: open, token }, skipPaidSince, context, () =>
    ownersOf(chain, open, token),
  );
  const paying = {
    chain,
    signal,
    deadline,
    wallet,
    onChecked: (count: number) => progress("Checked rows", count, due.length),
  };
  const { payments, label, ...checked } = await (token === SOL
    ? solPayments(due, paying)
    : tokenPayments(due, token, paying));
  const steps = await packSteps(payments, token, paying, context);
  await assertAffordable(steps, payments, token, paying);

  const named = payments.filter(({ row }) => isName(row.to));
  const which =
    due.length < rows.length ? `the ${due.length} unpaid of ${rows.length} rows` : counted(rows.length, "row");
  return {
    summary: `Pay ${which}: ${totalOf(due)} ${label} in all, in ${counted(steps.length, "transaction")}.`,
    steps,
    details: {
      token,
      rows: rows.length,
      total: totalOf(rows),
      paid: done.size,
      ...(skipPaidSince && { skipped, skipPaidSince }),
      transactionCount: steps.length,
      names: namesOf(named),
    },
    warnings: [...overlap.warnings, ...warnings, ...recipientWarnings(payments, wallet), ...checked.warnings],
    doubts: overlap.doubts,
    named: [...new Set(named.map(({ owner }) => owner))],
  };
}
