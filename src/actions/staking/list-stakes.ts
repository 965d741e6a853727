import { z } from "zod";
import { formatSol, sum } from "../../core/amounts.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { getNextEpoch, type NextEpoch } from "../../tools/stake/next-epoch.ts";
import { getPositions, type Position } from "../../tools/stake/positions.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

const row = z.object({
  stakeAccount: z.string(),
  state: z.enum(["activating", "active", "deactivating", "inactive"]),
  balance: z.string(),
  staked: z.string(),
  withdrawable: z.string(),
  validator: z.string().nullable(),
  activeFromEpoch: z.number().optional(),
  freeFromEpoch: z.number().optional(),
  lockedUntil: z.string().optional(),
  staker: z.string().optional(),
  withdrawer: z.string().optional(),
});

function rowOf(position: Position, owner: string, next: NextEpoch): z.infer<typeof row> {
  const { state, staker, withdrawer } = position;
  return {
    stakeAccount: position.address,
    state,
    balance: formatSol(position.lamports),
    staked: formatSol(position.staked),
    withdrawable: formatSol(position.withdrawable),
    validator: position.delegation?.voter ?? null,
    activeFromEpoch: state === "activating" ? next.number : undefined,
    freeFromEpoch: state === "deactivating" ? next.number : undefined,
    lockedUntil: position.lockedUntil,
    staker: staker === owner ? undefined : staker,
    withdrawer: withdrawer === owner ? undefined : withdrawer,
  };
}

export const listStakes = defineRead({
  name: "list_stakes",
  title: "Stake accounts",
  description:
    "The native stake accounts of this wallet or any address, with their state and when their SOL comes free. Liquid staking tokens are in get_portfolio.",
  toolset: "staking",
  input: {
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    limit: fields.limit(20, 200),
  },
  output: {
    owner: z.string(),
    epoch: z.number(),
    nextEpochAt: z.string().optional(),
    totalStakes: z.number(),
    balance: z.string(),
    /** The part of `balance` that is locked up under another's custody. */
    notCounted: z.string().optional(),
    withdrawable: z.string(),
    stakes: z.array(row),
    note: z.string().optional(),
  },
  examples: [{ request: "What have I staked, and when can I take it out?", input: {} }],
  async run(input, { chain, wallet }) {
    const owner = input.owner ? await resolveAddress(chain, input.owner) : await wallet();
    const [positions, next, { unseenNote }] = await Promise.all([
      getPositions(chain, owner),
      getNextEpoch(chain),
      chain.cluster(),
    ]);
    const owned = positions.filter(({ withdrawer }) => withdrawer === owner);
    const withheld = sum(owned.flatMap(({ isWithheld, lamports }) => (isWithheld ? lamports : [])));
    const isChanging = positions.some(({ state }) => state === "activating" || state === "deactivating");
    const unseen = input.owner && positions.length === 0 ? unseenNote : undefined;
    return {
      owner,
      epoch: next.number - 1,
      nextEpochAt: next.startsAt,
      totalStakes: positions.length,
      balance: formatSol(sum(owned.map(({ lamports }) => lamports))),
      notCounted: withheld > 0n ? formatSol(withheld) : undefined,
      withdrawable: formatSol(sum(owned.map(({ withdrawable }) => withdrawable))),
      stakes: positions.slice(0, input.limit).map((position) => rowOf(position, owner, next)),
      note: isChanging ? `Activating and deactivating end in ${next.inWords}.` : unseen,
    };
  },
});
