import type { Action } from "../define.ts";
import { getBalance } from "./get-balance.ts";

export const walletActions: Action[] = [getBalance];
