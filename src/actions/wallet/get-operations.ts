import { z } from "zod";
import { resolveToken } from "../../core/known-tokens.ts";
import { parseSince, parseUntil, periodOf } from "../../core/period.ts";
import { pageOfPayments, tokenToSearch } from "../../spend/found.ts";
import { JOURNAL_STATUSES } from "../../spend/outcome.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

/** In a list, each operation shows this many of its payments. */
const PAYMENTS_IN_A_LIST = 3;

export const getOperations = defineRead({
  name: "get_operations",
  title: "Operations made here",
  description:
    "Status and payments of this server's own signing calls, newest first. Use it after a pending result, or to find a payment. For on-chain history, use get_activity.",
  toolset: "wallet",
  ownNetworkOnly: true,
  input: {
    operationId: z.string().trim().max(64).optional().describe("One operation, in full"),
    counterparty: fields.address("Who was paid").optional(),
    token: fields.token("Mint or symbol").optional(),
    status: z.enum(JOURNAL_STATUSES).optional().describe("Only these"),
    since: z.string().transform(parseSince).optional().describe("Date, as 2026-12-01"),
    until: z.string().transform(parseUntil).optional().describe("Last day"),
    limit: fields.limit(10, 100),
    before: z.string().trim().max(64).optional().describe("nextBefore of the last page"),
  },
  output: {
    operations: z.array(
      z.object({
        operationId: z.string(),
        time: z.string(),
        tool: z.string(),
        status: z.string(),
        summary: z.string(),
        message: z.string().optional(),
        signature: z.string().optional(),
        fee: z.string(),
        changes: fields.changes.optional(),
        warnings: z.array(z.string()).optional(),
        explorerUrl: z.string().optional(),
        paymentCount: z.int().optional(),
        payments: z
          .array(
            z.object({
              to: z.string(),
              token: z.string(),
              amount: z.string(),
              status: z.string(),
              signature: z.string().optional(),
            }),
          )
          .optional(),
      }),
    ),
    nextBefore: z.string().optional(),
  },
  examples: [
    { request: "Did my last payment go through?", input: { limit: 1 } },
    {
      request: "What did we pay this address in November?",
      input: { counterparty: EXAMPLE.recipient, since: "2026-11-01", until: "2026-11-30" },
    },
  ],
  async run({ operationId, since, until, status, limit, before, ...named }, { spending, chain }) {
    const { network } = await chain.cluster();
    const filter = {
      ...periodOf(since, until),
      status,
      counterparty: named.counterparty && (await resolveAddress(chain, named.counterparty)),
      token: named.token && tokenToSearch(resolveToken(network, named.token)),
    };
    const { operations, nextBefore } = await spending.search({ ...filter, operationId, before, limit });
    const [one] = operations;
    if (operationId && one) {
      const { rows, next } = pageOfPayments(one.payments, before, limit);
      return { operations: [{ ...one, paymentCount: one.payments.length, payments: rows }], nextBefore: next };
    }
    // With no search, the summaries say enough.
    const isSearch = Object.values(filter).some((value) => value !== undefined);
    return {
      operations: operations.map(({ changes: _, warnings: __, explorerUrl: ___, payments, ...brief }) => ({
        ...brief,
        ...(isSearch && { payments: payments.slice(0, PAYMENTS_IN_A_LIST) }),
        ...(payments.length > 1 && { paymentCount: payments.length }),
      })),
      nextBefore,
    };
  },
});
