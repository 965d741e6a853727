import { z } from "zod";
import { fitsInTransaction } from "../../spend/compile.ts";
import { takesVersion1 } from "../../spend/takes-version-1.ts";
import { type Batch, readBatch, sampleOf } from "../../tools/payouts/batch.ts";
import { planPayout } from "../../tools/payouts/plan-payout.ts";
import { standingOf } from "../../tools/payouts/standing.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

/** By a call's arguments. A file is read once, so what is paid is what was fingerprinted even if it is saved again. */
const batches = new WeakMap<object, Batch>();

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
    const batch = batches.get(input) ?? (await readBatch(input, context));
    return planPayout(batch, input.skipPaidSince, {
      ...context,
      fits: fitsInTransaction,
      takesVersion1: context.signsVersion1 ? (step, wallet) => takesVersion1(context.chain, step, wallet) : undefined,
    });
  },
  report(outcome, _details, input) {
    const rows = batches.get(input)?.rows ?? [];
    return { ...standingOf(outcome, rows), ...(outcome.status === "preview" && { sample: sampleOf(rows) }) };
  },
});
