import { z } from "zod";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

export const getOperations = defineRead({
  name: "get_operations",
  title: "Operations made here",
  description:
    "The current status of this server's own signing calls, newest first. Use it after a pending result. For an address's on-chain history, use get_activity.",
  toolset: "wallet",
  ownNetworkOnly: true,
  input: {
    operationId: z.string().trim().max(64).optional().describe("One operation, in full"),
    limit: fields.limit(10, 100),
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
      }),
    ),
  },
  examples: [{ request: "Did my last payment go through?", input: { limit: 1 } }],
  async run(query, { spending }) {
    const operations = await spending.operations(query);
    if (query.operationId) return { operations };
    return { operations: operations.map(({ changes: _, warnings: __, explorerUrl: ___, ...brief }) => brief) };
  },
});
