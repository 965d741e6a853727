import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Plan } from "../../spend/plan.ts";
import { administer, resolveMint } from "../../tools/token/admin/administer.ts";
import { type Holder, readHolder, setFrozen } from "../../tools/token/admin/freeze.ts";
import { openTokenAccount, tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { assertCanHold } from "../../tools/token/recipients.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import type { Token } from "../../tools/token/tokens.ts";
import { opensFrozen } from "../../tools/token/tokens.ts";
import type { PlanContext } from "../context.ts";
import type { Parsed } from "../define.ts";
import * as fields from "../fields.ts";

// What freeze_token_account and thaw_token_account share.

export const input = {
  token: fields.token("Mint address"),
  owner: fields.plainAddress("The holder's wallet address, or one token account"),
};
export const output = { token: z.string(), owner: z.string(), accounts: z.array(z.string()) };

type FreezingPlan = Plan<Parsed<typeof output>>;

/** Where accounts open frozen, thawing is how the issuer admits a new holder. */
async function planAdmission(chain: Chain, wallet: string, token: Token, holder: Holder): Promise<FreezingPlan> {
  assertCanHold(holder);
  const owner = holder.address;
  const account = associatedAddress(owner, token.address, token.program);
  const instructions = [openTokenAccount(wallet, owner, token), setFrozen(wallet, token, account, false)];
  return {
    summary: `Open and thaw an account of ${token.address} for ${owner}.`,
    steps: [{ instructions, intent: { spends: { [SOL]: await tokenAccountRent(chain, token) }, recipients: [owner] } }],
    details: { token: token.address, owner, accounts: [account] },
  };
}

export async function planFreezing(
  frozen: boolean,
  given: Parsed<typeof input>,
  context: PlanContext,
): Promise<FreezingPlan> {
  const { chain } = context;
  const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, given.token)]);
  const [{ token }, holder] = await Promise.all([
    administer(chain, wallet, mint, "freeze authority"),
    readHolder(chain, given.owner, mint),
  ]);
  const owner = holder.accounts[0]?.owner;
  if (!owner) {
    if (!frozen && opensFrozen(token)) return planAdmission(chain, wallet, token, holder);
    throw new PurserError("NOT_FOUND", `${given.owner} has no account of token ${mint}.`, "Check both addresses.");
  }
  const accounts = holder.accounts.filter(({ state }) => state.isFrozen !== frozen).map(({ address }) => address);
  if (accounts.length === 0) {
    const problem = `What ${given.owner} holds of this token is ${frozen ? "already" : "not"} frozen.`;
    throw new PurserError("INVALID_INPUT", problem, "There is nothing to do.");
  }
  return {
    summary: `${frozen ? "Freeze" : "Thaw"} what ${owner} holds of ${mint} in ${accounts.join(", ")}.`,
    steps: [
      {
        instructions: accounts.map((account) => setFrozen(wallet, token, account, frozen)),
        intent: { governs: accounts },
      },
    ],
    details: { token: mint, owner, accounts },
  };
}
