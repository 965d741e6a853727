import { z } from "zod";
import { resolveToken } from "../../core/known-tokens.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { getBalance as readBalance } from "../../tools/token/get-balance.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

export const getBalance = defineRead({
  name: "get_balance",
  title: "Balance of one token",
  description:
    "The exact balance of SOL or one token, for this wallet or any address. For all holdings, use get_portfolio.",
  toolset: "wallet",
  input: {
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    token: fields.tokenOrSol(),
  },
  output: {
    owner: z.string(),
    token: z.string(),
    amount: z.string(),
    frozen: z.string().optional(),
    note: z.string().optional(),
  },
  examples: [
    { request: "How much SOL do I have?", input: {} },
    {
      request: "How much of this token does that address hold?",
      input: { owner: EXAMPLE.recipient, token: EXAMPLE.mint },
    },
  ],
  async run(input, { chain, wallet }) {
    const { network, unseenNote } = await chain.cluster();
    const owner = input.owner ? await resolveAddress(chain, input.owner) : await wallet();
    const token = resolveToken(network, input.token);
    const { found, ...balance } = await readBalance(chain, owner, token);
    return { owner, token, ...balance, note: found || !input.owner ? balance.note : unseenNote };
  },
});
