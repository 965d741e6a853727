import type { Action } from "../define.ts";

export const tokenActions: Action[] = [];
