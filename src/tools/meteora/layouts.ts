import {
  type Decoder,
  fixDecoderSize,
  getAddressDecoder,
  getBytesDecoder,
  getStructDecoder,
  getU8Decoder,
  getU16Decoder,
  getU32Decoder,
  getU64Decoder,
  getU128Decoder,
  type ReadonlyUint8Array,
  transformDecoder,
} from "@solana/kit";
import type { Account } from "../../chain/accounts.ts";
import { anchorAccount } from "../../chain/anchor.ts";

// The layouts of @meteora-ag/cp-amm-sdk, which the tests hold these to. The client is too heavy to load in a call.

export const METEORA_PROGRAM = "cpamdpZCGKUy5JxQXB4dcpGPiikHawvSWAd6mEn1sGG";

const address: Decoder<string> = getAddressDecoder();
const [u8, u16, u32, u64, u128] = [getU8Decoder(), getU16Decoder(), getU32Decoder(), getU64Decoder(), getU128Decoder()];
const bytes = (size: number): Decoder<ReadonlyUint8Array> => fixDecoderSize(getBytesDecoder(), size);
const u256 = transformDecoder(
  getStructDecoder([
    ["low", u128],
    ["high", u128],
  ]),
  ({ low, high }) => low + (high << 128n),
);

/** The three kinds of base fee share one place, and read `terms` differently. */
const baseFee = getStructDecoder([
  ["cliff", u64],
  ["mode", u8],
  ["padding", bytes(5)],
  ["periods", u16],
  ["terms", u64],
  ["reduction", u64],
]);

const dynamicFee = getStructDecoder([
  ["isOn", u8],
  ["paddingAndCap", bytes(11)],
  ["control", u32],
  ["binStep", u16],
  ["decayAndReference", bytes(46)],
  ["volatility", u128],
  ["volatilityReference", u128],
]);

const pool = getStructDecoder([
  ["baseFee", baseFee],
  ["feeShares", bytes(16)],
  ["dynamicFee", dynamicFee],
  ["openingSqrtPrice", u128],
  ["mintA", address],
  ["mintB", address],
  ["vaultA", address],
  ["vaultB", address],
  ["earlyBuyer", bytes(64)],
  ["liquidity", u128],
  ["protocolFees", bytes(48)],
  ["sqrtMinPrice", u128],
  ["sqrtMaxPrice", u128],
  ["sqrtPrice", u128],
  ["activationPoint", u64],
  ["countsSeconds", u8],
  ["isDisabled", u8],
  ["tokenPrograms", bytes(2)],
  ["collectFeeMode", u8],
  ["poolType", u8],
  ["feeVersion", u8],
  ["padding", u8],
  ["feeAPerLiquidity", u256],
  ["feeBPerLiquidity", u256],
  ["lockedLiquidity", u128],
  ["metrics", bytes(80)],
  ["creator", address],
  ["reserveA", u64],
  ["reserveB", u64],
  ["layoutVersion", bytes(32)],
  ["hasFirstReward", u8],
  ["firstReward", bytes(191)],
  ["hasSecondReward", u8],
]);

const position = getStructDecoder([
  ["pool", address],
  ["nft", address],
  ["feeACheckpoint", u256],
  ["feeBCheckpoint", u256],
  ["feeAPending", u64],
  ["feeBPending", u64],
  ["unlocked", u128],
  ["vesting", u128],
  ["lockedForEver", u128],
]);

export type Pool = ReturnType<typeof pool.decode> & { address: string };
export type PoolPosition = ReturnType<typeof position.decode> & { address: string };

export const asPool: (account?: Account | null) => Pool | undefined = anchorAccount(METEORA_PROGRAM, "Pool", pool);
export const asPosition: (account?: Account | null) => PoolPosition | undefined = anchorAccount(
  METEORA_PROGRAM,
  "Position",
  position,
);
