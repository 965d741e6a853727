import { z } from "zod";
import { formatSol, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { setAside } from "../../tools/system/set-aside.ts";
import { assertUnshared, wrap } from "../../tools/token/admin/wrapped-sol.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";

export const wrapSol = defineWrite({
  name: "wrap_sol",
  title: "Wrap SOL",
  description:
    "Turns SOL into wrapped SOL (WSOL) in this wallet, for a program that takes only tokens. swap does not need it. To go back, use unwrap_sol.",
  toolset: "token-admin",
  input: { amount: fields.amount('SOL as decimal text, or "all" but what fees need') },
  output: { amount: z.string(), account: z.string(), rent: z.string() },
  examples: [{ request: "Wrap 2 SOL.", input: { amount: "2" } }],
  async plan({ amount }, context) {
    const { chain } = context;
    const asked = amount.isAll ? "all" : toBaseUnits(amount, SOL_DECIMALS, SOL);
    const wallet = await context.wallet();
    const [{ token, destination, lamports: balance }, rentMinimum] = await Promise.all([
      readTokenParties(chain, wallet, WRAPPED_SOL, { address: wallet }),
      chain.rent(0),
    ]);
    assertUnshared(destination);
    const rent = destination.existing ? 0n : await tokenAccountRent(chain, token);
    const lamports = setAside(asked, { balance, rent, rentMinimum });
    return {
      summary: `Wrap ${formatSol(lamports)} SOL. It stays in this wallet.`,
      steps: [{ instructions: wrap(destination, lamports), intent: { spends: { [SOL]: rent } } }],
      details: { amount: formatSol(lamports), account: destination.address, rent: formatSol(rent) },
    };
  },
});
