import { getPermanentDelegate, getTransferFeeConfig } from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { getToken, type Token, toTokenUnits, transferHookOf } from "../token/tokens.ts";

/** What a payment request needs to know of SOL or a token. */
export interface Asset {
  /** Absent for SOL. */
  token?: Token;
  /** Who can take the token out of any account. */
  delegate?: string;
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
  const delegate = getPermanentDelegate(token.mint)?.delegate;
  return {
    token,
    delegate: delegate?.equals(PublicKey.default) ? undefined : delegate?.toBase58(),
    toUnits: (amount) => toTokenUnits(amount, token),
    hasHook: transferHookOf(token) !== undefined,
    mayKeepFee: [fees?.olderTransferFee, fees?.newerTransferFee].some((fee) => fee?.transferFeeBasisPoints),
    accountOf: (recipient) => associatedAddress(recipient, id, token.program),
  };
}
