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
import { PublicKey } from "@solana/web3.js";
import { SYSTEM_PROGRAM } from "../core/programs.ts";
import { asStakeAccount } from "../tools/stake/stake-accounts.ts";
import { asMint, asTokenAccount } from "../tools/token/token-accounts.ts";
import type { Account } from "./accounts.ts";

export const NONCE_SIZE = 80;

/** Who holds each power over an account, by the power's name. A power that nobody holds is left out. */
export type Authorities = Record<string, string>;

type Holders = Record<string, PublicKey | null | undefined>;

const keyAt = (data: Buffer | null, offset: number): PublicKey | undefined =>
  data && data.length >= offset + 32 ? new PublicKey(data.subarray(offset, offset + 32)) : undefined;

function mintHolders(mint: Mint): Holders {
  const fees = getTransferFeeConfig(mint);
  return {
    "mint authority": mint.mintAuthority,
    "freeze authority": mint.freezeAuthority,
    "close authority": getMintCloseAuthority(mint)?.closeAuthority,
    "permanent delegate": getPermanentDelegate(mint)?.delegate,
    "metadata authority": keyAt(getExtensionData(ExtensionType.TokenMetadata, mint.tlvData), 0),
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
  };
}

function holdersOf(account: Account): Holders {
  const state = asTokenAccount(account)?.state;
  if (state) return { owner: state.owner, delegate: state.delegate, "close authority": state.closeAuthority };
  const mint = asMint(account);
  if (mint) return mintHolders(mint);
  const { owner, data } = account;
  // An emptied stake or nonce account keeps its old authorities' bytes, which then mean nothing.
  if (asStakeAccount(account))
    return { staker: keyAt(data, 12), withdrawer: keyAt(data, 44), custodian: keyAt(data, 92) };
  const isNonce = owner === SYSTEM_PROGRAM && data.length === NONCE_SIZE && data.readUInt32LE(4) === 1;
  return isNonce ? { "nonce authority": keyAt(data, 8) } : {};
}

function held(holders: Holders): Authorities {
  return Object.fromEntries(
    Object.entries(holders).flatMap(([power, key]) =>
      key && !key.equals(PublicKey.default) ? [[power, key.toBase58()]] : [],
    ),
  );
}

/** Covers token accounts, mints, stake accounts and nonce accounts. */
export const authoritiesOf = (account: Account | null): Authorities => held(account ? holdersOf(account) : {});

export const mintAuthorities = (mint: Mint): Authorities => held(mintHolders(mint));
