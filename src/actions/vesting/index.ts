import type { Action } from "../define.ts";

export const vestingActions: Action[] = [];
