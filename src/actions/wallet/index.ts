import type { Action } from "../define.ts";
import { enableToolset } from "./enable-toolset.ts";
import { explainTransaction } from "./explain-transaction.ts";
import { getActivity } from "./get-activity.ts";
import { getBalance } from "./get-balance.ts";
import { getNetworkStatus } from "./get-network-status.ts";
import { getOperations } from "./get-operations.ts";
import { getPortfolio } from "./get-portfolio.ts";
import { getWallet } from "./get-wallet.ts";
import { inspectAddress } from "./inspect-address.ts";
import { listContacts } from "./list-contacts.ts";
import { requestAirdrop } from "./request-airdrop.ts";
import { saveContact } from "./save-contact.ts";

export const walletActions: Action[] = [
  getWallet,
  getBalance,
  getPortfolio,
  getActivity,
  explainTransaction,
  inspectAddress,
  getNetworkStatus,
  getOperations,
  requestAirdrop,
  listContacts,
  saveContact,
  enableToolset,
];
