import { z } from "zod";
import { isName } from "../../core/address.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Outcome, TransactionState } from "../../spend/outcome.ts";
import { counted, lineRanges, namedLines } from "../../tools/payouts/lines.ts";
import { ownersOf } from "../../tools/payouts/owners.ts";
import { type Payment, solPayments, tokenPayments } from "../../tools/payouts/payments.ts";
import { totalOf } from "../../tools/payouts/payout-list.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { findOverlap } from "./batch-overlap.ts";
import { type Batch, type BatchRow, readBatch, sampleOf } from "./batch-rows.ts";
import { assertAffordable, packSteps } from "./batch-steps.ts";

const MOST_NAMES = 10;

/** By a call's arguments. A file is read once, so what is paid is what was fingerprinted even if it is saved again. */
const batches = new WeakMap<object, Batch>();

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

interface Standing {
  paid: number;
  inFlight?: number;
  unpaid?: number;
  unpaidLines?: string;
  transactionCount?: number;
}

/** Where each row stands. Its latest transaction decides, and lines are those of the list as this call gave it. */
function standingOf({ status, transactions }: Outcome, rows: BatchRow[]): Standing {
  const states = new Map(transactions.flatMap(({ items, state }) => items.map((item) => [item, state] as const)));
  const linesIn = (...wanted: (TransactionState | undefined)[]): number[] =>
    rows.filter(({ item }) => wanted.includes(states.get(item))).map(({ line }) => line);
  const [inFlight, unpaid] = [linesIn("reserved", "pending"), linesIn("released", "failed", "expired")];
  const hasEnded = status === "confirmed" || status === "failed" || status === "expired";
  return {
    paid: linesIn("confirmed").length,
    ...(inFlight.length > 0 && { inFlight: inFlight.length }),
    ...(unpaid.length > 0 && status !== "confirmed" && { unpaid: unpaid.length, unpaidLines: lineRanges(unpaid) }),
    ...(hasEnded && { transactionCount: transactions.filter(({ state }) => state === "confirmed").length }),
  };
}

export const batchTransfer = defineWrite({
  name: "batch_transfer",
  title: "Pay a list",
  description:
    "Pays up to 10,000 recipients one token from a list, checking all rows first. If interrupted, repeat the same call: only unpaid rows are sent. For one recipient, use transfer.",
  toolset: "payments",
  input: {
    csv: z.string().optional().describe("Lines of address,amount in whole tokens"),
    file: z.string().trim().optional().describe("Or a CSV, xlsx or JSON file in PURSER_FILES_DIR"),
    token: fields.tokenOrSol(),
    skipPaidSince: z.string().trim().optional().describe("For an edited list: the earlier operationId"),
    addressColumn: z.string().trim().optional().describe("Heading or number"),
    amountColumn: z.string().trim().optional().describe("Likewise"),
    sheet: z.string().trim().optional().describe("Its name"),
    skipLines: z.string().optional().describe("Like 3,7-9"),
    ignoreColumns: z.array(z.string().trim()).optional().describe("If refused"),
  },
  output: {
    token: z.string(),
    rows: z.int(),
    total: z.string(),
    paid: z.int(),
    inFlight: z.int().optional(),
    unpaid: z.int().optional(),
    unpaidLines: z.string().optional(),
    skipped: z.int().optional(),
    skipPaidSince: z.string().optional(),
    transactionCount: z.int(),
    names: z.array(z.string()).optional(),
    sample: z.array(z.object({ line: z.int(), to: z.string(), amount: z.string() })).optional(),
  },
  examples: [
    {
      request: "Pay everyone on this list in SOL.",
      input: { csv: `address,amount\n${EXAMPLE.recipient},0.25` },
    },
    {
      request: "What would it cost to airdrop this token to these wallets?",
      input: { csv: `Name;Wallet;Amount\nDesign;${EXAMPLE.recipient};12,5`, token: EXAMPLE.mint, dryRun: true },
    },
  ],
  async identity(input, context) {
    const batch = await readBatch(input, context);
    batches.set(input, batch);
    return { rows: batch.rows.map(({ item }) => item).sort(), skipPaidSince: input.skipPaidSince };
  },
  async plan(input, context) {
    const { token, rows, warnings } = batches.get(input) ?? (await readBatch(input, context));
    const { chain, signal, deadline, done, progress } = context;
    const { skipPaidSince } = input;
    const open = rows.filter(({ item }) => !done.has(item));
    const wallet = await context.wallet();
    const { due, skipped, ...overlap } = await findOverlap(open, skipPaidSince, context, () =>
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
    const steps = await packSteps(payments, token, paying);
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
  },
  report(outcome, _details, input) {
    const rows = batches.get(input)?.rows ?? [];
    return { ...standingOf(outcome, rows), ...(outcome.status === "preview" && { sample: sampleOf(rows) }) };
  },
});
