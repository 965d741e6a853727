import type { Action } from "../define.ts";
import { createMultisig } from "./create-multisig.ts";
import { executeProposal } from "./execute-proposal.ts";
import { getMultisig } from "./get-multisig.ts";
import { proposeSpendingLimit } from "./propose-spending-limit.ts";
import { proposeTransfer } from "./propose-transfer.ts";
import { spendFromVault } from "./spend-from-vault.ts";
import { voteProposal } from "./vote-proposal.ts";

export const multisigActions: Action[] = [
  getMultisig,
  createMultisig,
  proposeTransfer,
  proposeSpendingLimit,
  voteProposal,
  executeProposal,
  spendFromVault,
];
