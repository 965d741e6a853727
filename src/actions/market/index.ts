import type { Action } from "../define.ts";

export const marketActions: Action[] = [];
