import type { Action } from "../define.ts";
import { getBalance } from "./get-balance.ts";
import { getOperations } from "./get-operations.ts";
import { getWallet } from "./get-wallet.ts";
import { requestAirdrop } from "./request-airdrop.ts";

export const walletActions: Action[] = [getWallet, getBalance, getOperations, requestAirdrop];
