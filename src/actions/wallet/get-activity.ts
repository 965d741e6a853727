import { z } from "zod";
import { getActivity as readActivity } from "../../chain/history/get-activity.ts";
import { resolveToken } from "../../core/known-tokens.ts";
import { parseSince, parseUntil, periodOf } from "../../core/period.ts";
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
    counterparty: fields.address("Paid or paid by").optional(),
    token: fields.token("Mint or symbol").optional(),
    since: z.string().transform(parseSince).optional().describe("First day"),
    until: z.string().transform(parseUntil).optional().describe("Last day"),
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
    searchedTo: z.string().optional(),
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
    const filter = {
      ...periodOf(input.since, input.until),
      counterparty: input.counterparty && (await resolveAddress(chain, input.counterparty)),
      token: input.token && resolveToken((await chain.cluster()).network, input.token),
    };
    const activity = await readActivity(
      chain,
      address,
      { ...filter, limit: input.limit, before: input.before },
      context,
    );
    const isUnseen = input.address && !input.before && activity.transactions.length === 0;
    return { address, ...activity, note: activity.note ?? (isUnseen ? (await chain.cluster()).unseenNote : undefined) };
  },
});
