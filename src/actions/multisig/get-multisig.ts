import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { formatSol } from "../../core/amounts.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { vaultAddress } from "../../tools/squads/addresses.ts";
import { getSpendingLimits } from "../../tools/squads/allowances.ts";
import { getProposals, permissionsOf, getMultisig as readMultisig, statusOf } from "../../tools/squads/multisigs.ts";
import { defineRead } from "../define.ts";
import { allowanceRow, allowanceRows } from "../wallet/allowances.ts";
import { OptionalReads } from "../wallet/optional-reads.ts";
import { foresee } from "./foresee.ts";
import { EXAMPLE_MULTISIG, multisigField } from "./proposal-plan.ts";

const LATEST = 10;
const addresses = z.array(z.string());

export const getMultisig = defineRead({
  name: "get_multisig",
  title: "Read a multisig",
  description: `A Squads multisig's members, threshold, vault, spending limits and last ${LATEST} proposals, with what each open one would do. For the vault's tokens, use get_portfolio.`,
  toolset: "multisig",
  input: { address: multisigField() },
  output: {
    multisig: z.string(),
    vault: z.string(),
    vaultSol: z.string(),
    threshold: z.number(),
    members: z.array(z.object({ address: z.string(), may: addresses })),
    timeLockSeconds: z.number(),
    configAuthority: z.string().optional(),
    spendingLimits: z.array(allowanceRow.extend({ spenders: addresses })).optional(),
    proposals: z.array(
      z.object({
        index: z.number(),
        status: z.string(),
        approved: addresses,
        rejected: addresses,
        would: z.string().optional(),
      }),
    ),
    warnings: z.array(z.string()),
  },
  examples: [{ request: "What is waiting for a vote in our multisig?", input: { address: EXAMPLE_MULTISIG } }],
  async run({ address }, context) {
    const { chain } = context;
    const [vault, optional] = [vaultAddress(address), new OptionalReads(context)];
    const [state, funds, limits, wallet] = await Promise.all([
      readMultisig(chain, address),
      getAccount(chain, vault),
      optional.take("its spending limits", getSpendingLimits(chain, "multisig", address)),
      context.findWallet(),
    ]);
    const indexes = Array.from({ length: LATEST }, (_, back) => state.lastIndex - BigInt(back)).filter(
      (one) => one > 0n,
    );
    const proposals = (await getProposals(chain, address, indexes)).map(async ({ votes, content }) => {
      const status = statusOf(votes, state);
      const isOpen = status === "active" || status === "approved";
      // A simulation needs someone who could pay its fee.
      const payer = state.members.find((member) => member.address === wallet) ?? state.members[0];
      const forecast = isOpen ? await foresee(context, payer?.address ?? vault, content) : undefined;
      const would = forecast?.failure ? `${forecast.does}: ${forecast.failure.message}` : forecast?.does;
      return { index: Number(votes.index), status, approved: votes.approved, rejected: votes.rejected, would };
    });
    const [listed, rows] = await Promise.all([Promise.all(proposals), limits && allowanceRows(chain, limits)]);
    const configAuthority = state.configAuthority === SYSTEM_PROGRAM ? undefined : state.configAuthority;
    return {
      multisig: address,
      vault,
      vaultSol: formatSol(funds?.lamports ?? 0n),
      threshold: state.threshold,
      members: state.members.map(({ address, mask }) => ({ address, may: permissionsOf(mask) })),
      timeLockSeconds: state.timeLock,
      configAuthority,
      spendingLimits: rows?.map((row, at) => ({ ...row, spenders: limits?.[at]?.spenders ?? [] })),
      proposals: listed,
      warnings: [
        ...optional.unavailable,
        ...(configAuthority ? [`${configAuthority} can change the members and limits alone, with no vote.`] : []),
      ],
    };
  },
});
