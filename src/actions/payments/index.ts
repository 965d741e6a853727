import type { Action } from "../define.ts";

export const paymentActions: Action[] = [];
