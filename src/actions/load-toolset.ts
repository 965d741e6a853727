import type { Action } from "./define.ts";

/** Each built-in toolset, in the order in which hosts list them. Its code loads with its first call. */
export const TOOLSETS: Record<string, () => Promise<Action[]>> = {
  wallet: async () => (await import("./wallet/index.ts")).walletActions,
  payments: async () => (await import("./payments/index.ts")).paymentActions,
  tokens: async () => (await import("./tokens/index.ts")).tokenActions,
  market: async () => (await import("./market/index.ts")).marketActions,
  swap: async () => (await import("./swap/index.ts")).swapActions,
  discovery: async () => (await import("./discovery/index.ts")).discoveryActions,
  "token-admin": async () => (await import("./token-admin/index.ts")).tokenAdminActions,
  staking: async () => (await import("./staking/index.ts")).stakingActions,
  nfts: async () => (await import("./nfts/index.ts")).nftActions,
  "solana-pay": async () => (await import("./solana-pay/index.ts")).solanaPayActions,
  transactions: async () => (await import("./transactions/index.ts")).transactionActions,
  books: async () => (await import("./books/index.ts")).booksActions,
  multisig: async () => (await import("./multisig/index.ts")).multisigActions,
  liquidity: async () => (await import("./liquidity/index.ts")).liquidityActions,
  lending: async () => (await import("./lending/index.ts")).lendingActions,
  vesting: async () => (await import("./vesting/index.ts")).vestingActions,
  programs: async () => (await import("./programs/index.ts")).programActions,
  orders: async () => (await import("./orders/index.ts")).orderActions,
  "web-payments": async () => (await import("./web-payments/index.ts")).webPaymentActions,
};
