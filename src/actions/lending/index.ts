import type { Action } from "../define.ts";

export const lendingActions: Action[] = [];
