import type { Action } from "../define.ts";

export const programActions: Action[] = [];
