import { z } from "zod";
import { getActivity as readActivity } from "../../chain/history/get-activity.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { LISTED, signatureToLookUp } from "./history-fields.ts";

export const getActivity = defineRead({
  name: "get_activity",
  title: "Recent activity",
  description:
    "An address's transaction history, newest first, a sentence each. For one in full, use explain_transaction.",
  toolset: "wallet",
  input: {
    address: fields.address("Address or .sol name. Default: this wallet").optional(),
    limit: fields.limit(10, 50),
    before: signatureToLookUp("nextBefore of the last page").optional(),
  },
  output: {
    address: z.string(),
    transactions: z.array(
      z.object({
        ...LISTED,
        net: z.array(z.object({ token: z.string(), amount: z.string() })).optional(),
        fee: z.string().optional(),
        programs: z.array(z.string()).optional(),
        warning: z.string().optional(),
      }),
    ),
    nextBefore: z.string().optional(),
    note: z.string().optional(),
  },
  untrusted: ["memo"],
  examples: [
    { request: "What have I done lately?", input: {} },
    { request: "Show that address's last three transactions.", input: { address: EXAMPLE.recipient, limit: 3 } },
  ],
  async run(input, context) {
    const { chain, wallet } = context;
    const address = input.address ? await resolveAddress(chain, input.address) : await wallet();
    const activity = await readActivity(chain, address, input, context);
    const isUnseen = input.address && !input.before && activity.transactions.length === 0;
    return { address, ...activity, note: activity.note ?? (isUnseen ? (await chain.cluster()).unseenNote : undefined) };
  },
});
