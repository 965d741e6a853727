import {
  createCloseAccountInstruction,
  createHarvestWithheldTokensToMintInstruction,
  ExtensionType,
  getTransferFeeAmount,
} from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { extensionSizes } from "../extensions.ts";
import type { TokenAccount } from "../token-accounts.ts";

/** Why the owner cannot close this account, if it cannot. */
export function obstacleToClosing({ state, owner }: TokenAccount): string | undefined {
  if (state.closeAuthority && state.closeAuthority.toBase58() !== owner)
    return "another address is the close authority";
  if (state.isFrozen) return "frozen";
  const isConfidential = extensionSizes(state.tlvData).has(ExtensionType.ConfidentialTransferAccount);
  return isConfidential ? "there may be a confidential balance" : undefined;
}

/** Sends the account's lamports to its owner. Transfer fees withheld in it must go back to the mint first. */
export function closeAccount({ state, program }: TokenAccount): TransactionInstruction[] {
  const programId = new PublicKey(program);
  const close = createCloseAccountInstruction(state.address, state.owner, state.owner, [], programId);
  return getTransferFeeAmount(state)?.withheldAmount
    ? [createHarvestWithheldTokensToMintInstruction(state.mint, [state.address], programId), close]
    : [close];
}
