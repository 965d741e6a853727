import type { Action } from "../define.ts";
import { getSwapQuote } from "./get-swap-quote.ts";
import { swap } from "./swap.ts";

export const swapActions: Action[] = [getSwapQuote, swap];
