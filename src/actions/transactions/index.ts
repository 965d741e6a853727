import type { Action } from "../define.ts";
import { sendTransaction } from "./send-transaction.ts";
import { simulateTransaction } from "./simulate-transaction.ts";

export const transactionActions: Action[] = [simulateTransaction, sendTransaction];
