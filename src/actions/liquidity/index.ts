import type { Action } from "../define.ts";
import { addLiquidity } from "./add-liquidity.ts";
import { createPool } from "./create-pool.ts";
import { removeLiquidity } from "./remove-liquidity.ts";

export const liquidityActions: Action[] = [createPool, addLiquidity, removeLiquidity];
