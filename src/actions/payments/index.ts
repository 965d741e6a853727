import type { Action } from "../define.ts";
import { batchTransfer } from "./batch-transfer.ts";
import { transfer } from "./transfer.ts";

export const paymentActions: Action[] = [transfer, batchTransfer];
