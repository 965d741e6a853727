import type { Action } from "../define.ts";

export const orderActions: Action[] = [];
