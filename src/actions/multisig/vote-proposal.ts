import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { Commitment } from "../../spend/commitment.ts";
import { vaultAddress } from "../../tools/squads/addresses.ts";
import { castVote } from "../../tools/squads/instructions.ts";
import { asVaultTransaction, SQUADS_PROGRAM } from "../../tools/squads/layouts.ts";
import { assertMay, getMultisig, getProposal, statusOf } from "../../tools/squads/multisigs.ts";
import { defineWrite } from "../define.ts";
import { foresee } from "./foresee.ts";
import { EXAMPLE_MULTISIG, indexField, multisigField, PROPOSAL_OUTPUT, planProposal } from "./proposal-plan.ts";

export const voteProposal = defineWrite({
  name: "vote_proposal",
  title: "Vote on a proposal",
  description: "Approves or rejects a Squads proposal. Use dryRun to see what it would do first.",
  toolset: "multisig",
  input: { multisig: multisigField(), index: indexField(), vote: z.enum(["approve", "reject"]).describe("The vote") },
  output: PROPOSAL_OUTPUT,
  examples: [{ request: "Approve proposal 1.", input: { multisig: EXAMPLE_MULTISIG, index: 1, vote: "approve" } }],
  async plan({ multisig, index, vote }, context) {
    const { chain } = context;
    const [member, state] = await Promise.all([context.wallet(), getMultisig(chain, multisig)]);
    assertMay(state, member, "vote");
    const place = { multisig, member, index: BigInt(index) };
    const { votes, content } = await getProposal(chain, multisig, place.index);
    const status = statusOf(votes, state);
    if (status !== "active")
      throw new PurserError(
        "INVALID_INPUT",
        `Proposal ${index} is ${status}, so it takes no votes.`,
        "Check get_multisig.",
      );

    const forecast = await foresee(context, member, content);
    const subject = `proposal ${index} of multisig ${multisig}, which would ${forecast.does}`;
    const instructions = [castVote(place, vote)];
    if (vote === "approve")
      return planProposal(context, place, forecast, { summary: `Approve ${subject}.`, instructions });
    return {
      summary: `Reject ${subject}.`,
      steps: [{ instructions, intent: {}, commitment: new Commitment({ program: SQUADS_PROGRAM }) }],
      details: { multisig, vault: vaultAddress(multisig, asVaultTransaction(content)?.vaultIndex), index },
      // A rejection moves nothing, but it can keep a member in who is being voted out.
      doubts: forecast.changes ? forecast.doubts : [],
    };
  },
});
