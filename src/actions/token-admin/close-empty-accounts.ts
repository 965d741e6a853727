import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Outcome } from "../../spend/outcome.ts";
import { formatQuantity, toQuantity } from "../../spend/policy/quantity.ts";
import { resolveMint } from "../../tools/token/admin/administer.ts";
import { closeAccount, obstacleToClosing } from "../../tools/token/admin/close-accounts.ts";
import { getAllTokenAccounts, type TokenAccount } from "../../tools/token/token-accounts.ts";
import { getTokens, opensFrozen } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { packSteps } from "./pack-steps.ts";

const NEEDS_THAWING = "a new one would open frozen (name the token to close it anyway)";

/** The empty accounts to close, and a sentence for each reason to leave others open. */
async function findEmpty(
  chain: Chain,
  wallet: string,
  only: string | undefined,
): Promise<{ closable: TokenAccount[]; notes: string[] }> {
  const empty = (await getAllTokenAccounts(chain, wallet)).filter(
    ({ amount, mint }) => amount === 0n && mint === (only ?? mint),
  );
  const tokens = await getTokens(
    chain,
    empty.map(({ mint }) => mint),
  );
  const obstacles = empty.map(
    (account) => obstacleToClosing(account) ?? (!only && opensFrozen(tokens.get(account.mint)) ? NEEDS_THAWING : ""),
  );
  const notes = [...new Set(obstacles)]
    .filter(Boolean)
    .map((reason) => `${obstacles.filter((each) => each === reason).length} left open: ${reason}.`);
  return { closable: empty.filter((_, index) => !obstacles[index]), notes };
}

/** Over every run of the operation, where the plan knows only its own. */
function achieved({ transactions, changes, wallet, fee }: Outcome): { closed: number; reclaimed: string } {
  const gain = changes.find(({ owner, token }) => owner === wallet && token === SOL)?.amount ?? "0";
  return {
    closed: transactions.filter(({ state }) => state === "confirmed").flatMap(({ items }) => items).length,
    reclaimed: formatQuantity(toQuantity(gain) + toQuantity(fee)),
  };
}

export const closeEmptyAccounts = defineWrite({
  name: "close_empty_accounts",
  title: "Reclaim rent from empty token accounts",
  description:
    "Closes this wallet's empty token accounts and takes back their rent as SOL. It never touches a balance: to be rid of one, use burn_tokens first.",
  toolset: "token-admin",
  input: { token: fields.token("Only this token's accounts. Default: every token").optional() },
  output: { closed: z.number(), reclaimed: z.string() },
  examples: [{ request: "Clean up my wallet and get the rent back.", input: {} }],
  async plan(input, context) {
    const { chain, done } = context;
    const [wallet, only] = await Promise.all([context.wallet(), input.token && resolveMint(chain, input.token)]);
    const { closable, notes } = await findEmpty(chain, wallet, only);
    const accounts = closable.filter(({ address }) => !done.has(address));
    if (accounts.length === 0) {
      const problem = ["The wallet has no empty token account to close.", ...notes].join(" ");
      throw new PurserError("NOT_FOUND", problem, "There is nothing to do.");
    }
    const [closed, reclaimed] = [accounts.length, formatSol(sum(accounts.map(({ lamports }) => lamports)))];
    const parts = accounts.map((account) => ({ ...account, item: account.address }));
    return {
      summary: `Close ${closed} empty token account${closed === 1 ? "" : "s"} and take back ${reclaimed} SOL of rent.`,
      steps: packSteps(wallet, parts, (some) => some.flatMap(closeAccount)),
      details: { closed, reclaimed },
      warnings: notes,
    };
  },
  report: (outcome) => (["confirmed", "failed", "expired"].includes(outcome.status) ? achieved(outcome) : {}),
});
