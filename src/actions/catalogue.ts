import { booksActions } from "./books/index.ts";
import type { Action } from "./define.ts";
import { discoveryActions } from "./discovery/index.ts";
import { lendingActions } from "./lending/index.ts";
import { liquidityActions } from "./liquidity/index.ts";
import { marketActions } from "./market/index.ts";
import { multisigActions } from "./multisig/index.ts";
import { nftActions } from "./nfts/index.ts";
import { orderActions } from "./orders/index.ts";
import { paymentActions } from "./payments/index.ts";
import { programActions } from "./programs/index.ts";
import { solanaPayActions } from "./solana-pay/index.ts";
import { stakingActions } from "./staking/index.ts";
import { swapActions } from "./swap/index.ts";
import { tokenAdminActions } from "./token-admin/index.ts";
import { tokenActions } from "./tokens/index.ts";
import { transactionActions } from "./transactions/index.ts";
import { vestingActions } from "./vesting/index.ts";
import { walletActions } from "./wallet/index.ts";
import { webPaymentActions } from "./web-payments/index.ts";

/** Every built-in action, in the order in which hosts list them. */
export const catalogue: Action[] = [
  ...walletActions,
  ...paymentActions,
  ...tokenActions,
  ...marketActions,
  ...swapActions,
  ...discoveryActions,
  ...tokenAdminActions,
  ...stakingActions,
  ...nftActions,
  ...solanaPayActions,
  ...transactionActions,
  ...booksActions,
  ...multisigActions,
  ...liquidityActions,
  ...lendingActions,
  ...vestingActions,
  ...programActions,
  ...orderActions,
  ...webPaymentActions,
];
