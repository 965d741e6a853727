import type { Action } from "../define.ts";

export const webPaymentActions: Action[] = [];
