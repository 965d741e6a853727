import { z } from "zod";
import { isName } from "../../core/address.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { spending } from "../../spend/plan.ts";
import { rentPaid } from "../../spend/rent-paid.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { assertCanPayRent } from "../../tools/system/sol-transfer.ts";
import { administer, assertNotPaused, resolveMint } from "../../tools/token/admin/administer.ts";
import { assertRoomToMint, mintInto } from "../../tools/token/admin/supply.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { payeeOf } from "../../tools/token/recipients.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { formatTokens, tokenLabel, toTokenUnits } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

export const mintTokens = defineWrite({
  name: "mint_tokens",
  title: "Mint more of a token",
  description: "Mints more of a token whose mint authority is this wallet. For a new token, use create_token.",
  toolset: "tokens",
  input: {
    token: fields.token("Mint address"),
    amount: fields.amount("Whole tokens as decimal text"),
    to: fields.address("Address or .sol name. Default: this wallet").optional(),
  },
  output: { token: z.string(), to: z.string(), amount: z.string(), rent: z.string().optional() },
  examples: [
    { request: "Mint another 500 of my token.", input: { token: EXAMPLE.mint, amount: "500" } },
    { request: "Mint 20 straight to her.", input: { token: EXAMPLE.mint, amount: "20", to: EXAMPLE.recipient } },
  ],
  async plan(input, context) {
    const { chain } = context;
    const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, input.token)]);
    const address = input.to ? await resolveAddress(chain, input.to) : wallet;
    const [{ token }, { destination, lamports }, rentMinimum] = await Promise.all([
      administer(chain, wallet, mint, "mint authority"),
      readTokenParties(chain, wallet, mint, { address }),
      chain.rent(0),
    ]);
    const units = toTokenUnits(input.amount, token);
    assertNotPaused(token);
    assertRoomToMint(token, units);
    const rent = destination.existing ? 0n : await tokenAccountRent(chain, token);
    assertCanPayRent(lamports, rent, rentMinimum);

    const spends = spending([mint, destination.owner === wallet ? 0n : units], [SOL, rent]);
    const amount = formatTokens(units, token);
    const name = input.to && isName(input.to) ? ` (${quoteStranger(input.to)})` : "";
    return {
      summary: `Mint ${amount} ${tokenLabel(token)} to ${address === wallet ? "this wallet" : address}${name}.`,
      steps: [
        {
          instructions: mintInto(wallet, token, destination, units),
          intent: { spends, recipients: [destination.owner] },
          payments:
            destination.owner === wallet ? undefined : [{ ...payeeOf(destination, address), token: mint, amount }],
        },
      ],
      details: { token: mint, to: address, amount },
      named: name ? [address] : [],
    };
  },
  report: (outcome) => ({ rent: rentPaid(outcome) }),
});
