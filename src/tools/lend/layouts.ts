import { getAddressDecoder, getStructDecoder, getU8Decoder, getU16Decoder, getU64Decoder } from "@solana/kit";
import { type AccountReader, anchorAccount } from "../../chain/anchor.ts";

// The layouts of @jup-ag/lend, which the tests hold these to. The client itself is too heavy to load in a call.

/** Issues the receipt tokens. */
export const LEND_PROGRAM = "jup3YeL8QhtSx1e253b2FDvsMNC87fDrgQZivbrndc9";
/** Holds the funds, and lends them on. */
export const LIQUIDITY_PROGRAM = "jupeiUmn818Jg1ekPURTpr4mFo29p46vygyykFJ3wZC";
const REWARDS_PROGRAM = "jup7TthsMgcR9Y3L277b8Eo9uboVSmu1utkuXHNUKar";

/** One token's market, which the program calls a `Lending`. Prices are times 10^12. */
export interface Market {
  address: string;
  mint: string;
  receiptMint: string;
  rewardsModel: string;
  /** Of one unit of the market's own deposit with the liquidity program. */
  liquidityPrice: bigint;
  /** Of one unit of the receipt token, at the market's last use. It never falls. */
  price: bigint;
  reserve: string;
  supplyPosition: string;
}

/** The liquidity program's totals for one token. Amounts are before their price; rates are in basis points. */
export interface Reserve {
  borrowRate: number;
  feeOnInterest: number;
  supplyPrice: bigint;
  borrowPrice: bigint;
  supplied: bigint;
  borrowed: bigint;
}

/** Times are in Unix seconds. The next rewards start when these end. */
export interface Rewards {
  leastTotal: bigint;
  duration: bigint;
  start: bigint;
  yearly: bigint;
  nextDuration: bigint;
  nextAmount: bigint;
}

const [address, u8, u16, u64] = [getAddressDecoder(), getU8Decoder(), getU16Decoder(), getU64Decoder()];

export const asMarket: AccountReader<Market> = anchorAccount(
  LEND_PROGRAM,
  "Lending",
  getStructDecoder([
    ["mint", address],
    ["receiptMint", address],
    ["id", u16],
    ["decimals", u8],
    ["rewardsModel", address],
    ["liquidityPrice", u64],
    ["price", u64],
    ["updatedAt", u64],
    ["reserve", address],
    ["supplyPosition", address],
  ]),
);

export const asReserve: AccountReader<Reserve> = anchorAccount(
  LIQUIDITY_PROGRAM,
  "TokenReserve",
  getStructDecoder([
    ["mint", address],
    ["vault", address],
    ["borrowRate", u16],
    ["feeOnInterest", u16],
    ["utilization", u16],
    ["updatedAt", u64],
    ["supplyPrice", u64],
    ["borrowPrice", u64],
    ["maxUtilization", u16],
    ["supplied", u64],
    ["suppliedInterestFree", u64],
    ["borrowed", u64],
  ]),
);

export const asRewards: AccountReader<Rewards> = anchorAccount(
  REWARDS_PROGRAM,
  "LendingRewardsRateModel",
  getStructDecoder([
    ["mint", address],
    ["leastTotal", u64],
    ["duration", u64],
    ["start", u64],
    ["yearly", u64],
    ["nextDuration", u64],
    ["nextAmount", u64],
  ]),
);
