import type { Action } from "../define.ts";
import { getLendingRates } from "./get-lending-rates.ts";
import { lend } from "./lend.ts";
import { withdrawLent } from "./withdraw-lent.ts";

export const lendingActions: Action[] = [getLendingRates, lend, withdrawLent];
