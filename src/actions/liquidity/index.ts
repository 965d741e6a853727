import type { Action } from "../define.ts";

export const liquidityActions: Action[] = [];
