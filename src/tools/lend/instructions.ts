import { getU64Encoder } from "@solana/kit";
import { type AccountMeta, PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { anchorCall, payer, read, write } from "../../chain/anchor.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { LEND_PROGRAM, LIQUIDITY_PROGRAM, type Market } from "./layouts.ts";
import { adminAddress, liquidityAddress, vaultAddress } from "./markets.ts";

const u64 = getU64Encoder().encode;

/** A token and its receipt are under one token program. */
export interface Lender {
  wallet: string;
  tokenProgram: string;
}

const funds = (market: Market, { tokenProgram }: Lender): AccountMeta[] => [
  ...[market.receiptMint, market.reserve, market.supplyPosition].map(write),
  read(deriveAddress(LIQUIDITY_PROGRAM, ["rate_model", new PublicKey(market.mint)])),
  write(vaultAddress(market.mint, tokenProgram)),
];

const programs = (market: Market, { tokenProgram }: Lender): AccountMeta[] => [
  write(liquidityAddress()),
  // Jupiter's client and its guide mark this program writable, though not every version asks for it.
  write(LIQUIDITY_PROGRAM),
  ...[market.rewardsModel, tokenProgram, ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM].map(read),
];

const own = ({ wallet, tokenProgram }: Lender, ...mints: string[]): AccountMeta[] => [
  payer(wallet),
  ...mints.map((mint) => write(associatedAddress(wallet, mint, tokenProgram))),
];

function withdrawalKeys(market: Market, lender: Lender): AccountMeta[] {
  const admin = adminAddress();
  const claim = deriveAddress(LIQUIDITY_PROGRAM, ["user_claim", new PublicKey(admin), new PublicKey(market.mint)]);
  return [
    ...own(lender, market.receiptMint, market.mint),
    read(admin),
    write(market.address),
    read(market.mint),
    ...funds(market, lender),
    write(claim),
    ...programs(market, lender),
  ];
}

export function deposit(market: Market, lender: Lender, units: bigint, leastShares: bigint): TransactionInstruction {
  const keys = [
    ...own(lender, market.mint, market.receiptMint),
    read(market.mint),
    read(adminAddress()),
    write(market.address),
    ...funds(market, lender),
    ...programs(market, lender),
  ];
  return anchorCall(LEND_PROGRAM, "deposit_with_min_amount_out", keys, [u64(units), u64(leastShares)]);
}

/** Takes out exactly `units`. */
export const withdraw = (market: Market, lender: Lender, units: bigint, mostShares: bigint): TransactionInstruction =>
  anchorCall(LEND_PROGRAM, "withdraw_with_max_shares_burn", withdrawalKeys(market, lender), [
    u64(units),
    u64(mostShares),
  ]);

/** Gives back exactly `shares`. */
export const redeem = (market: Market, lender: Lender, shares: bigint, leastUnits: bigint): TransactionInstruction =>
  anchorCall(LEND_PROGRAM, "redeem_with_min_amount_out", withdrawalKeys(market, lender), [
    u64(shares),
    u64(leastUnits),
  ]);

/** Adds the interest since the market's last use to its prices. Anyone may. */
export function updatePrices({ address, mint, receiptMint, reserve, rewardsModel }: Market): TransactionInstruction {
  const keys = [write(address), ...[mint, receiptMint, reserve, rewardsModel].map(read)];
  return anchorCall(LEND_PROGRAM, "update_rate", keys, []);
}
