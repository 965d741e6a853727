import type { Action } from "../define.ts";
import { cancelVesting } from "./cancel-vesting.ts";
import { claimVested } from "./claim-vested.ts";
import { vestTokens } from "./vest-tokens.ts";

export const vestingActions: Action[] = [vestTokens, claimVested, cancelVesting];
