import type { Action } from "../define.ts";
import { liquidStake } from "./liquid-stake.ts";
import { liquidUnstake } from "./liquid-unstake.ts";
import { listStakes } from "./list-stakes.ts";
import { listValidators } from "./list-validators.ts";
import { stakeSol } from "./stake-sol.ts";
import { unstakeSol } from "./unstake-sol.ts";
import { withdrawStake } from "./withdraw-stake.ts";

export const stakingActions: Action[] = [
  listValidators,
  listStakes,
  stakeSol,
  unstakeSol,
  withdrawStake,
  liquidStake,
  liquidUnstake,
];
