import { z } from "zod";
import { formatSol, SOL_DECIMALS, sum } from "../../core/amounts.ts";
import { getMinimumDelegation, getValidators, type Validator } from "../../tools/stake/validators.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

const ONE_SOL = 10n ** BigInt(SOL_DECIMALS);

const yieldOf = ({ credits, commissionPercent }: Validator): number => Number(credits) * (100 - commissionPercent);

const ORDERS = {
  rewards: (a: Validator, b: Validator): number => yieldOf(b) - yieldOf(a),
  stake: (a: Validator, b: Validator): number => Number(b.lamports - a.lamports),
  commission: (a: Validator, b: Validator): number => a.commissionPercent - b.commissionPercent,
};

export const listValidators = defineRead({
  name: "list_validators",
  title: "Validators to stake with",
  description:
    "Validators that are voting now, with commission, stake and last epoch's vote credits, to choose one for stake_sol. For a wallet's own stake, use list_stakes.",
  toolset: "staking",
  input: {
    sortBy: z
      .enum(["rewards", "stake", "commission"])
      .default("rewards")
      .describe("Best first. rewards is last epoch's credits after commission"),
    maxCommission: z.number().min(0).max(100).optional().describe("Highest commission, in percent"),
    limit: fields.limit(10, 100),
  },
  output: {
    minimumStake: z.string(),
    totalValidators: z.number(),
    validators: z.array(
      z.object({
        voteAccount: z.string(),
        commissionPercent: z.number(),
        stake: z.string(),
        stakePercent: z.number(),
        credits: z.number(),
      }),
    ),
  },
  examples: [{ request: "Which validators charge 5% or less?", input: { maxCommission: 5 } }],
  async run({ sortBy, maxCommission = 100, limit }, { chain }) {
    const [all, minimum] = await Promise.all([getValidators(chain), getMinimumDelegation(chain)]);
    const total = sum(all.map(({ lamports }) => lamports));
    const matching = all
      .filter(({ delinquent, commissionPercent }) => !delinquent && commissionPercent <= maxCommission)
      .sort((a, b) => ORDERS[sortBy](a, b) || ORDERS.stake(a, b));
    const validators = matching.slice(0, limit).map(({ voteAccount, commissionPercent, lamports, credits }) => ({
      voteAccount,
      commissionPercent,
      stake: String(lamports / ONE_SOL),
      stakePercent: total > 0n ? Number((lamports * 100_000n) / total) / 1000 : 0,
      credits: Number(credits),
    }));
    return { minimumStake: formatSol(minimum), totalValidators: matching.length, validators };
  },
});
