import { Keypair } from "@solana/web3.js";
import { z } from "zod";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { proposeLimit } from "../../tools/squads/instructions.ts";
import { type NewSpendingLimit, PERIODS } from "../../tools/squads/layouts.ts";
import { assertMay, getMultisig } from "../../tools/squads/multisigs.ts";
import { getToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { foreseeChanges } from "./foresee.ts";
import { EXAMPLE_MULTISIG, multisigField, PROPOSAL_OUTPUT, planProposal, proposalRent } from "./proposal-plan.ts";
import { unitsOf } from "./vault-payment.ts";

export const proposeSpendingLimit = defineWrite({
  name: "propose_spending_limit",
  title: "Propose an allowance",
  description:
    "Proposes that one wallet may pay up to an amount each period from a Squads vault, with no vote. It adds to any existing limit. vote_proposal and execute_proposal follow. For one payment, use propose_transfer.",
  toolset: "multisig",
  input: {
    multisig: multisigField(),
    amount: fields.amount("Whole tokens each period"),
    period: z.enum(["day", "week", "month"]).describe("A month is 30 days"),
    token: fields.tokenOrSol(),
    spender: fields.plainAddress("Default: this wallet").optional(),
    recipients: z.array(fields.plainAddress("A wallet")).min(1).max(15).optional().describe("Default: anyone"),
  },
  output: PROPOSAL_OUTPUT,
  examples: [
    {
      request: "Propose that you may spend 1 SOL a day from the vault.",
      input: { multisig: EXAMPLE_MULTISIG, amount: "1", period: "day" },
    },
  ],
  async plan({ multisig, amount, period, spender, recipients = [], ...input }, context) {
    const { chain } = context;
    const mint = resolveToken((await chain.cluster()).network, input.token);
    const [member, state, token] = await Promise.all([
      context.wallet(),
      getMultisig(chain, multisig),
      mint === SOL ? undefined : getToken(chain, mint),
    ]);
    assertMay(state, member, "propose");
    const limit: NewSpendingLimit = {
      __kind: "addSpendingLimit",
      createKey: Keypair.generate().publicKey.toBase58(),
      vaultIndex: 0,
      mint: token?.address ?? SYSTEM_PROGRAM,
      amount: unitsOf(amount, token),
      period: PERIODS.indexOf(period),
      spenders: [spender ?? member],
      recipients,
    };
    const forecast = await foreseeChanges(context, [limit]);
    const place = { multisig, member, index: state.lastIndex + 1n };
    return planProposal(context, place, forecast, {
      summary: `Propose that multisig ${multisig} ${forecast.does}.`,
      instructions: proposeLimit(place, limit),
      intent: { othersRent: await proposalRent(context, state.members.length) },
    });
  },
});
