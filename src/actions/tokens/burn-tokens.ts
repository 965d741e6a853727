import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { assertNotProgrammable } from "../../tools/metaplex/programmable.ts";
import { assertNotPaused, resolveMint } from "../../tools/token/admin/administer.ts";
import { burnFrom } from "../../tools/token/admin/supply.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { drawFrom } from "../../tools/token/token-transfer.ts";
import { formatTokens, tokenLabel, toTokenUnits, withToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

export const burnTokens = defineWrite({
  name: "burn_tokens",
  title: "Burn tokens",
  description:
    "Destroys tokens or an NFT that this wallet holds, for ever. To sell or send them, use swap or transfer.",
  toolset: "tokens",
  input: {
    token: fields.token("Mint address"),
    amount: fields.amount('Whole tokens as decimal text, or "all"'),
  },
  output: { token: z.string(), amount: z.string() },
  examples: [{ request: "Burn 100 of this token.", input: { token: EXAMPLE.mint, amount: "100" } }],
  async plan(input, context) {
    const { chain } = context;
    const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, input.token)]);
    const [token, held] = await withToken(chain, mint, getTokenAccounts(chain, wallet, { mint }));
    if (held.some(({ state }) => state.isNative))
      throw new PurserError(
        "INVALID_INPUT",
        "Wrapped SOL cannot be burnt.",
        "Use unwrap_sol (toolset token-admin) to turn it into SOL.",
      );
    assertNotPaused(token);
    await assertNotProgrammable(chain, held);
    const draws = drawFrom(held, input.amount.isAll ? "all" : toTokenUnits(input.amount, token), token);
    const units = sum(draws.map((draw) => draw.units));
    const amount = formatTokens(units, token);
    return {
      summary: `Burn ${amount} ${tokenLabel(token)}. This cannot be undone.`,
      steps: [{ instructions: burnFrom(wallet, token, draws), intent: { spends: { [mint]: units } } }],
      details: { token: mint, amount },
    };
  },
});
