import type { Action } from "../define.ts";
import { transfer } from "./transfer.ts";

export const paymentActions: Action[] = [transfer];
