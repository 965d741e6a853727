import type { Action } from "../define.ts";
import { createPool } from "./create-pool.ts";

export const liquidityActions: Action[] = [createPool];
