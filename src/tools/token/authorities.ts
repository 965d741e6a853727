import {
  ExtensionType,
  getExtensionData,
  getGroupMemberPointerState,
  getGroupPointerState,
  getInterestBearingMintConfigState,
  getMetadataPointerState,
  getMintCloseAuthority,
  getPausableConfig,
  getPermanentDelegate,
  getScaledUiAmountConfig,
  getTokenGroupState,
  getTransferFeeConfig,
  getTransferHook,
  type Mint,
} from "@solana/spl-token";
import { unpack } from "@solana/spl-token-metadata";
import { type Authorities, heldPowers } from "../../chain/decoded-account.ts";

export function mintAuthorities(mint: Mint): Authorities {
  const [fees, metadata] = [getTransferFeeConfig(mint), getExtensionData(ExtensionType.TokenMetadata, mint.tlvData)];
  return heldPowers({
    "mint authority": mint.mintAuthority,
    "freeze authority": mint.freezeAuthority,
    "close authority": getMintCloseAuthority(mint)?.closeAuthority,
    "permanent delegate": getPermanentDelegate(mint)?.delegate,
    "metadata authority": metadata && unpack(metadata).updateAuthority,
    "metadata pointer authority": getMetadataPointerState(mint)?.authority,
    "transfer fee authority": fees?.transferFeeConfigAuthority,
    "fee withdrawal authority": fees?.withdrawWithheldAuthority,
    "transfer hook authority": getTransferHook(mint)?.authority,
    "pause authority": getPausableConfig(mint)?.authority,
    "scale authority": getScaledUiAmountConfig(mint)?.authority,
    "interest rate authority": getInterestBearingMintConfigState(mint)?.rateAuthority,
    "collection authority": getTokenGroupState(mint)?.updateAuthority,
    "collection pointer authority": getGroupPointerState(mint)?.authority,
    "member pointer authority": getGroupMemberPointerState(mint)?.authority,
  });
}
