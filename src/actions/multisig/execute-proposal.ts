import { PurserError } from "../../core/errors.ts";
import { spendingLimitAddress } from "../../tools/squads/addresses.ts";
import { executeChanges, executeInstructions } from "../../tools/squads/instructions.ts";
import type { Change } from "../../tools/squads/layouts.ts";
import { assertMay, getMultisig, getProposal, statusOf } from "../../tools/squads/multisigs.ts";
import { defineWrite } from "../define.ts";
import { foresee } from "./foresee.ts";
import { EXAMPLE_MULTISIG, indexField, multisigField, PROPOSAL_OUTPUT, planProposal } from "./proposal-plan.ts";

/** More than the multisig or a new spending limit can gain from one change. */
const BYTES_A_CHANGE = 1400;

function limitsIn(changes: Change[], multisig: string): string[] {
  return changes.flatMap((change) => {
    if (change.__kind === "addSpendingLimit") return spendingLimitAddress(multisig, change.createKey);
    return change.__kind === "removeSpendingLimit" ? change.address : [];
  });
}

export const executeProposal = defineWrite({
  name: "execute_proposal",
  title: "Carry out a proposal",
  description: "Carries out a Squads proposal that has enough approvals.",
  toolset: "multisig",
  input: { multisig: multisigField(), index: indexField() },
  output: PROPOSAL_OUTPUT,
  examples: [{ request: "Carry out proposal 1.", input: { multisig: EXAMPLE_MULTISIG, index: 1 } }],
  happensOnce: true,
  async plan({ multisig, index }, context) {
    const { chain } = context;
    const [member, state] = await Promise.all([context.wallet(), getMultisig(chain, multisig)]);
    assertMay(state, member, "execute");
    const place = { multisig, member, index: BigInt(index) };
    const { votes, content } = await getProposal(chain, multisig, place.index);
    const status = statusOf(votes, state);
    if (status !== "approved") {
      const count = status === "active" ? `, with ${votes.approved.length} of ${state.threshold} approvals` : "";
      const remedy = "Only an approved proposal can be carried out, and only once.";
      throw new PurserError("INVALID_INPUT", `Proposal ${index} is ${status}${count}.`, remedy);
    }

    const forecast = await foresee(context, member, content);
    const { changes, message, effects, failure } = forecast;
    const summary = `Carry out proposal ${index} of multisig ${multisig}: ${forecast.does}.`;
    if (changes) {
      const limits = limitsIn(changes, multisig);
      return planProposal(context, place, forecast, {
        summary,
        instructions: [executeChanges(place, limits)],
        intent: { othersRent: BigInt(changes.length) * (await chain.rent(BYTES_A_CHANGE)), authorities: limits },
        records: [multisig, ...limits],
      });
    }
    if (!message || !effects) throw failure;
    // The program passes on the signature of whoever executes.
    if (message.instructions.some(({ keys }) => keys.some((key) => key.isSigner && `${key.pubkey}` === member))) {
      const problem = "The proposal would act with this wallet's own signature, not only the vault's.";
      throw new PurserError("UNEXPECTED_EFFECTS", problem, "Do not work around this; ask whoever proposed it.");
    }
    return planProposal(context, place, forecast, {
      summary,
      instructions: [executeInstructions(place, message.used)],
      lookupTables: message.lookupTables,
      intent: { recipients: effects.payees.filter((payee) => payee !== member) },
      records: [message.vault],
      runs: true,
    });
  },
});
