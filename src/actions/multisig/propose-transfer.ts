import { isName } from "../../core/address.ts";
import { resolveToken } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { memoInstructions } from "../../tools/memo/memo.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { vaultAddress } from "../../tools/squads/addresses.ts";
import { proposeInstructions } from "../../tools/squads/instructions.ts";
import { assertMay, getMultisig } from "../../tools/squads/multisigs.ts";
import { solTransfer } from "../../tools/system/sol-transfer.ts";
import { tokenTransfer } from "../../tools/token/token-transfer.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { foreseeInstructions } from "./foresee.ts";
import { EXAMPLE_MULTISIG, multisigField, PROPOSAL_OUTPUT, planProposal, proposalRent } from "./proposal-plan.ts";
import { checkVaultPayment } from "./vault-payment.ts";

const MEMO_BYTES = 200;

export const proposeTransfer = defineWrite({
  name: "propose_transfer",
  title: "Propose a payment from a vault",
  description:
    "Proposes that a Squads multisig's vault pay SOL or a token. It casts no vote and pays nothing: vote_proposal and execute_proposal follow.",
  toolset: "multisig",
  input: {
    multisig: multisigField(),
    to: fields.address("Recipient's address or .sol name"),
    amount: fields.amount("Whole tokens as decimal text"),
    token: fields.tokenOrSol(),
    memo: fields.chainText(MEMO_BYTES, "Public on-chain note").optional(),
  },
  output: PROPOSAL_OUTPUT,
  examples: [
    {
      request: "Propose paying half a SOL from our vault.",
      input: { multisig: EXAMPLE_MULTISIG, to: EXAMPLE.recipient, amount: "0.5" },
    },
  ],
  async plan({ multisig, amount, memo, ...input }, context) {
    const { chain } = context;
    const mint = resolveToken((await chain.cluster()).network, input.token);
    const [member, to, state] = await Promise.all([
      context.wallet(),
      resolveAddress(chain, input.to),
      getMultisig(chain, multisig),
    ]);
    assertMay(state, member, "propose");
    const vault = vaultAddress(multisig);
    const { units, payee, inToken } = await checkVaultPayment(chain, vault, { to, amount, token: mint });
    const instructions = inToken
      ? await tokenTransfer(chain, { ...inToken, wallet: vault, draws: [{ account: inToken.from, units }], memo })
      : [...memoInstructions(memo), solTransfer(vault, to, units)];
    const forecast = await foreseeInstructions(context, member, { vault, instructions, lookupTables: [] });
    const place = { multisig, member, index: state.lastIndex + 1n };
    const note = memo === undefined ? "" : `, with memo ${quoteStranger(memo, MEMO_BYTES)}`;
    const plan = await planProposal(context, place, forecast, {
      summary: `Propose that multisig ${multisig} ${forecast.does}${note}.`,
      instructions: proposeInstructions(place, vault, instructions),
      intent: { othersRent: await proposalRent(context, state.members.length) },
    });
    return { ...plan, named: isName(input.to) ? [payee] : [] };
  },
});
