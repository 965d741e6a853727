import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { formatSol, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { delegateNew } from "../../tools/stake/instructions.ts";
import { getNextEpoch } from "../../tools/stake/next-epoch.ts";
import { STAKE_ACCOUNT_SIZE } from "../../tools/stake/stake-accounts.ts";
import { checkValidator, getMinimumDelegation, type Validator } from "../../tools/stake/validators.ts";
import { setAside } from "../../tools/system/set-aside.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

const HIGH_COMMISSION_PERCENT = 10;

function warningsAbout(validator: Validator | undefined): string[] {
  if (!validator) return ["The node does not list this validator, so it may not be voting."];
  const { delinquent, commissionPercent } = validator;
  return [
    ...(delinquent ? ["This validator has stopped voting, and earns nothing until it starts again."] : []),
    ...(commissionPercent > HIGH_COMMISSION_PERCENT
      ? [`This validator keeps ${commissionPercent}% of the rewards.`]
      : []),
  ];
}

export const stakeSol = defineWrite({
  name: "stake_sol",
  title: "Stake SOL",
  description:
    "Delegates SOL to a validator in a new stake account that only this wallet controls. It earns from the next epoch. Getting it back takes unstake_sol, up to an epoch's wait, then withdraw_stake.",
  toolset: "staking",
  input: {
    amount: fields.amount('SOL as decimal text, or "all" but what rent and fees need'),
    validator: fields.plainAddress("Vote account, from list_validators"),
  },
  output: {
    stakeAccount: z.string(),
    validator: z.string(),
    amount: z.string(),
    rent: z.string(),
    activeFromEpoch: z.number(),
    note: z.string().optional(),
  },
  examples: [{ request: "Stake 5 SOL with this validator.", input: { amount: "5", validator: EXAMPLE.validator } }],
  async plan({ amount, validator }, context) {
    const { chain, operationId } = context;
    const asked = amount.isAll ? "all" : toBaseUnits(amount, SOL_DECIMALS, SOL);
    const wallet = await context.wallet();
    const [listed, own, minimum, next, rent, rentMinimum] = await Promise.all([
      checkValidator(chain, validator),
      getAccount(chain, wallet),
      getMinimumDelegation(chain),
      getNextEpoch(chain),
      chain.rent(STAKE_ACCOUNT_SIZE),
      chain.rent(0),
    ]);
    const lamports = setAside(asked, { balance: own?.lamports ?? 0n, rent, rentMinimum });
    if (lamports < minimum) {
      const problem = `${formatSol(lamports)} SOL is less than the network lets anyone stake.`;
      throw new PurserError("INVALID_INPUT", problem, `Stake at least ${formatSol(minimum)} SOL.`);
    }
    const { address, instructions } = await delegateNew({ wallet, seed: operationId, rent }, validator, lamports);
    return {
      summary: `Stake ${formatSol(lamports)} SOL with validator ${validator}. It earns from ${next.inWords}.`,
      steps: [
        {
          instructions,
          intent: { spends: { [SOL]: lamports + rent } },
          payments: [{ token: SOL, amount: formatSol(lamports) }],
        },
      ],
      details: {
        stakeAccount: address,
        validator,
        amount: formatSol(lamports),
        rent: formatSol(rent),
        activeFromEpoch: next.number,
      },
      warnings: warningsAbout(listed),
    };
  },
  report: ({ status }) => (status === "preview" ? { note: "The real call will choose another stake account." } : {}),
});
