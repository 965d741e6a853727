import { getTransferFeeConfig } from "@solana/spl-token";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { getToken, toTokenUnits, transferHookOf } from "../token/tokens.ts";

/** What a payment request needs to know of SOL or a token. */
export interface Asset {
  /** Refuses more decimals than the token has, as a wallet would refuse the link. */
  toUnits(amount: Amount): bigint;
  /** Its transfers carry extra accounts beside the references. */
  hasHook: boolean;
  mayKeepFee: boolean;
  /** Where a wallet pays this recipient. Any other account may be the payer's own making. */
  accountOf(recipient: string): string;
}

export async function getAsset(chain: Chain, id: string): Promise<Asset> {
  if (id === SOL)
    return {
      toUnits: (amount) => toBaseUnits(amount, SOL_DECIMALS, SOL),
      hasHook: false,
      mayKeepFee: false,
      accountOf: (recipient) => recipient,
    };
  const token = await getToken(chain, id);
  const fees = getTransferFeeConfig(token.mint);
  return {
    toUnits: (amount) => toTokenUnits(amount, token),
    hasHook: transferHookOf(token) !== undefined,
    mayKeepFee: [fees?.olderTransferFee, fees?.newerTransferFee].some((fee) => fee?.transferFeeBasisPoints),
    accountOf: (recipient) => associatedAddress(recipient, id, token.program),
  };
}
