import type { TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import { type Amount, formatSol, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { closeAccount, obstacleToClosing } from "../../tools/token/admin/close-accounts.ts";
import { unwrapPart } from "../../tools/token/admin/wrapped-sol.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { getTokenAccounts, type TokenAccount } from "../../tools/token/token-accounts.ts";
import { drawFrom } from "../../tools/token/token-transfer.ts";
import { withToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";

interface Unwrapping {
  instructions: TransactionInstruction[];
  lamports: bigint;
  rent: bigint;
}

const isPart = (amount: Amount | undefined): amount is Amount => amount !== undefined && !amount.isAll;

function closeAll(held: TokenAccount[]): Unwrapping {
  const [obstacle] = held.flatMap((account) => obstacleToClosing(account) ?? []);
  if (obstacle) {
    const problem = `An account of wrapped SOL cannot be closed: ${obstacle}.`;
    throw new PurserError("TOKEN_RESTRICTED", problem, "Give a number as the amount, which leaves it open.");
  }
  const lamports = sum(held.map(({ amount }) => amount));
  return {
    instructions: held.flatMap(closeAccount),
    lamports,
    rent: sum(held.map((each) => each.lamports)) - lamports,
  };
}

export const unwrapSol = defineWrite({
  name: "unwrap_sol",
  title: "Unwrap SOL",
  description:
    "Turns this wallet's wrapped SOL (WSOL) back into SOL, undoing wrap_sol. Unwrapping all of it also takes back the account's rent.",
  toolset: "token-admin",
  input: { amount: fields.amount('SOL as decimal text. Default: "all"').optional() },
  output: { amount: z.string(), reclaimed: z.string() },
  examples: [
    { request: "Unwrap half a SOL.", input: { amount: "0.5" } },
    { request: "Turn my WSOL back into SOL.", input: {} },
  ],
  identity: async ({ amount }) => ({ amount: amount ?? "all" }),
  async plan({ amount }, context) {
    const { chain, operationId } = context;
    const wallet = await context.wallet();
    const [token, held] = await withToken(chain, WRAPPED_SOL, getTokenAccounts(chain, wallet, { mint: WRAPPED_SOL }));
    if (held.length === 0)
      throw new PurserError("NOT_FOUND", "The wallet has no wrapped SOL.", "There is nothing to do.");

    const takePart = async (part: Amount): Promise<Unwrapping> => {
      const lamports = toBaseUnits(part, SOL_DECIMALS, part.unit === SOL ? SOL : token.symbol);
      const [draws, rent] = [drawFrom(held, lamports, token), await tokenAccountRent(chain, token)];
      return { instructions: await unwrapPart(wallet, operationId, draws, rent), lamports, rent: 0n };
    };
    const { instructions, lamports, rent } = isPart(amount) ? await takePart(amount) : closeAll(held);
    return {
      summary: `Unwrap ${formatSol(lamports)} SOL${rent > 0n ? `, and take back ${formatSol(rent)} SOL of rent` : ""}.`,
      steps: [{ instructions, intent: {} }],
      details: { amount: formatSol(lamports), reclaimed: formatSol(rent) },
    };
  },
});
