import {
  getAddressDecoder,
  getArrayDecoder,
  getNullableDecoder,
  getStructDecoder,
  getU8Decoder,
  getU32Decoder,
  getU64Decoder,
  getUnionDecoder,
  getUnitDecoder,
  padLeftDecoder,
} from "@solana/kit";
import type { Account } from "../../chain/accounts.ts";
import { decodeWhole } from "../../chain/layouts.ts";

// The layouts of @solana/spl-stake-pool, which the tests hold these to. The client itself takes amounts as floats.

/** The makers' own deployment, then Sanctum's two of the same code. */
export const STAKE_POOL_PROGRAMS = [
  "SPoo1Ku8WFXoNDMHPsrGSTSG1Y47rzgn41SLUNakuHy",
  "SP12tWFxD9oJsVWNavTTBZvMbA6gkAmxtVgxdqvyvhY",
  "SPMBzsVUuoHA4Jm6KunbsotaahvVikZs1JyTW6iJvbn",
] as const;

/** An account's first byte. */
export const ACCOUNT_TYPE = { pool: 1, validatorList: 2 } as const;
/** Where a pool names its mint. */
export const MINT_OFFSET = 162;
const LOCKUP_BYTES = 48;

export interface Fee {
  denominator: bigint;
  numerator: bigint;
}

export interface StakePool {
  address: string;
  program: string;
  manager: string;
  staker: string;
  validatorList: string;
  reserve: string;
  mint: string;
  feeAccount: string;
  tokenProgram: string;
  totalLamports: bigint;
  supply: bigint;
  updatedEpoch: bigint;
  /** Whoever must also sign a deposit of SOL. */
  depositAuthority: string | null;
  depositFee: Fee;
  /** The part of the deposit fee that goes to the referrer. */
  referralPercent: number;
  /** Whoever must also sign a withdrawal of SOL. */
  withdrawalAuthority: string | null;
  withdrawalFee: Fee;
}

export interface ListedValidator {
  /** Its place in the list. */
  index: number;
  updatedEpoch: bigint;
  transientSeed: bigint;
  seed: number;
  voteAccount: string;
}

const [address, u8, u32, u64] = [getAddressDecoder(), getU8Decoder(), getU32Decoder(), getU64Decoder()];
const maybeAddress = getNullableDecoder(address);
const fee = getStructDecoder([
  ["denominator", u64],
  ["numerator", u64],
]);
/** None, or a fee that starts in one epoch or in two. */
const futureFee = getUnionDecoder([padLeftDecoder(getUnitDecoder(), 1), padLeftDecoder(fee, 1)], (bytes, offset) =>
  bytes[offset] ? 1 : 0,
);

const poolLayout = getStructDecoder([
  ["manager", address],
  ["staker", address],
  ["stakeDepositAuthority", address],
  ["bump", u8],
  ["validatorList", address],
  ["reserve", address],
  ["mint", address],
  ["feeAccount", address],
  ["tokenProgram", address],
  ["totalLamports", u64],
  ["supply", u64],
  ["updatedEpoch", u64],
  ["epochFee", padLeftDecoder(fee, LOCKUP_BYTES)],
  ["nextEpochFee", futureFee],
  ["preferredForDeposits", maybeAddress],
  ["preferredForWithdrawals", maybeAddress],
  ["stakeDepositFee", fee],
  ["stakeWithdrawalFee", fee],
  ["nextStakeWithdrawalFee", futureFee],
  ["stakeReferralPercent", u8],
  ["depositAuthority", maybeAddress],
  ["depositFee", fee],
  ["referralPercent", u8],
  ["withdrawalAuthority", maybeAddress],
  ["withdrawalFee", fee],
]);

const validatorLayout = getStructDecoder([
  ["activeLamports", u64],
  ["transientLamports", u64],
  ["updatedEpoch", u64],
  ["transientSeed", u64],
  ["unused", u32],
  ["seed", u32],
  ["status", u8],
  ["voteAccount", address],
]);

const listLayout = getStructDecoder([
  ["capacity", u32],
  ["validators", getArrayDecoder(validatorLayout)],
]);

const holds = (account: Account | null | undefined, type: number): account is Account =>
  STAKE_POOL_PROGRAMS.some((program) => program === account?.owner) && account?.data[0] === type;

export function asStakePool(account: Account | null | undefined): StakePool | undefined {
  if (!holds(account, ACCOUNT_TYPE.pool)) return undefined;
  const pool = decodeWhole(poolLayout, account.data.subarray(1));
  return pool && { ...pool, address: account.address, program: account.owner };
}

export function validatorsIn(account: Account | null | undefined): ListedValidator[] {
  const list = holds(account, ACCOUNT_TYPE.validatorList) && decodeWhole(listLayout, account.data.subarray(1));
  return list ? list.validators.map((validator, index) => ({ ...validator, index })) : [];
}
