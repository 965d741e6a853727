import { z } from "zod";
import { type Amount, formatSol, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Outcome } from "../../spend/outcome.ts";
import type { Step } from "../../spend/plan.ts";
import { closeAccount, obstacleToClosing } from "../../tools/token/admin/close-accounts.ts";
import { partUnwrapper } from "../../tools/token/admin/wrapped-sol.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { getTokenAccounts, type TokenAccount } from "../../tools/token/token-accounts.ts";
import { drawFrom } from "../../tools/token/token-transfer.ts";
import { withToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { packSteps } from "./pack-steps.ts";

const isPart = (amount: Amount | undefined): amount is Amount => amount !== undefined && !amount.isAll;

/** An item says what it unwraps, so that a run that is carried on knows what is left. */
const itemOf = (account: string, lamports: bigint, rent: bigint): string => `${account} ${lamports} ${rent}`;

function totalsOf(items: Iterable<string>): { lamports: bigint; rent: bigint } {
  const column = (index: number): bigint => sum([...items].map((item) => BigInt(item.split(" ")[index] ?? 0)));
  return { lamports: column(1), rent: column(2) };
}

/** Anyone can open accounts in the wallet's name, so one that cannot be closed does not hold up the rest. */
function closeAll(wallet: string, held: TokenAccount[]): { steps: Step[]; warnings: string[] } {
  const obstacles = held.flatMap((account) => obstacleToClosing(account) ?? []);
  const remedy = "Give a number as the amount, which leaves it open.";
  if (obstacles.length === held.length)
    throw new PurserError("TOKEN_RESTRICTED", `An account of wrapped SOL cannot be closed: ${obstacles[0]}.`, remedy);
  const stuck = held.filter(obstacleToClosing);
  const parts = held
    .filter((account) => !stuck.includes(account))
    .map((account) => ({
      ...account,
      item: itemOf(account.address, account.amount, account.lamports - account.amount),
    }));
  const left = formatSol(sum(stuck.map(({ amount }) => amount)));
  const warning = `${left} SOL stays wrapped, in ${stuck.length} left open: ${obstacles[0]}. To unwrap it, give a number as the amount.`;
  return {
    steps: packSteps(wallet, parts, (some) => some.flatMap(closeAccount)),
    warnings: stuck.length > 0 ? [warning] : [],
  };
}

/** Over every run of the operation, where the plan knows only its own. */
function achieved({ transactions }: Outcome): { amount?: string; reclaimed?: string } {
  const items = transactions.filter(({ state }) => state === "confirmed").flatMap(({ items }) => items);
  const { lamports, rent } = totalsOf(items);
  return items.length > 0 ? { amount: formatSol(lamports), reclaimed: formatSol(rent) } : {};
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
    const { chain, operationId, done } = context;
    const wallet = await context.wallet();
    const [token, held] = await withToken(chain, WRAPPED_SOL, getTokenAccounts(chain, wallet, { mint: WRAPPED_SOL }));
    if (held.length === 0)
      throw new PurserError("NOT_FOUND", "The wallet has no wrapped SOL.", "There is nothing to do.");

    const takePart = async (part: Amount): Promise<{ steps: Step[]; warnings: string[] }> => {
      const asked = toBaseUnits(part, SOL_DECIMALS, part.unit === SOL ? SOL : token.symbol);
      const draws = drawFrom(held, asked - totalsOf(done).lamports, token);
      const parts = draws.map((draw) => ({ ...draw, item: itemOf(draw.account, draw.units, 0n) }));
      const unwrap = await partUnwrapper(wallet, operationId, await tokenAccountRent(chain, token));
      return { steps: packSteps(wallet, parts, unwrap), warnings: [] };
    };
    const { steps, warnings } = isPart(amount) ? await takePart(amount) : closeAll(wallet, held);
    const { lamports, rent } = totalsOf(steps.flatMap(({ items = [] }) => items));
    return {
      summary: `Unwrap ${formatSol(lamports)} SOL${rent > 0n ? `, and take back ${formatSol(rent)} SOL of rent` : ""}.`,
      steps,
      warnings,
      details: { amount: formatSol(lamports), reclaimed: formatSol(rent) },
    };
  },
  report: (outcome) => (["confirmed", "failed", "expired"].includes(outcome.status) ? achieved(outcome) : {}),
});
