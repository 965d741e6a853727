import { getU64Encoder, getU128Encoder } from "@solana/kit";
import type { AccountMeta, TransactionInstruction } from "@solana/web3.js";
import { anchorCall, type Part, payer, read, signer, write } from "../../chain/anchor.ts";
import { SYSTEM_PROGRAM, TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import type { Token } from "../token/tokens.ts";
import { badgeAddress, eventAuthority, POOL_AUTHORITY, positionAddress, vaultAddress } from "./addresses.ts";
import { type Amounts, type Curve, FEES_IN_BOTH } from "./curve.ts";
import { METEORA_PROGRAM } from "./layouts.ts";

/** A wallet at a pool. It pays from its associated accounts, and is paid into them. */
export interface AtPool {
  wallet: string;
  pool: string;
  /** A, then B. */
  tokens: Pick<Token, "address" | "program">[];
}

export interface AtPosition extends AtPool {
  nft: string;
  nftAccount: string;
}

const [u64, u128] = [getU64Encoder().encode, getU128Encoder().encode];
const FEE_PARTS_A_BPS = 100_000n;

const call = (name: string, keys: AccountMeta[], ...parts: Part[]): TransactionInstruction =>
  anchorCall(METEORA_PROGRAM, name, [...keys, read(eventAuthority()), read(METEORA_PROGRAM)], parts);

const accounts = ({ wallet, tokens }: AtPool): AccountMeta[] =>
  tokens.map(({ address, program }) => write(associatedAddress(wallet, address, program)));
const vaults = ({ pool, tokens }: AtPool): AccountMeta[] =>
  tokens.map(({ address }) => write(vaultAddress(address, pool)));
const mints = ({ tokens }: AtPool): AccountMeta[] => tokens.map(({ address }) => read(address));
const programs = ({ tokens }: AtPool): AccountMeta[] => tokens.map(({ program }) => read(program));
const position = ({ nft }: AtPosition): AccountMeta => write(positionAddress(nft));
const authority = (): AccountMeta => read(POOL_AUTHORITY);

/** The accounts of each instruction that moves a position's tokens. */
const moving = (at: AtPosition): AccountMeta[] => [
  position(at),
  ...accounts(at),
  ...vaults(at),
  ...mints(at),
  read(at.nftAccount),
  signer(at.wallet),
  ...programs(at),
];

/** A pool with one fixed fee, which trades from the slot in which it is made. */
export function createPool(at: AtPosition, curve: Curve, feeBps: number): TransactionInstruction {
  const { wallet, pool, nft, nftAccount } = at;
  const keys = [read(wallet), payer(nft), write(nftAccount), payer(wallet), authority(), write(pool), position(at)];
  const tokens = [...mints(at), ...vaults(at), ...accounts(at), ...programs(at)];
  const [noScheduleOrDynamicFee, noEarlyBuyer, countsSlots, atOnce] = [new Uint8Array(23), 0, 0, 0];
  const instruction = call(
    "initialize_customizable_pool",
    [...keys, ...tokens, read(TOKEN_2022_PROGRAM), read(SYSTEM_PROGRAM)],
    u64(BigInt(feeBps) * FEE_PARTS_A_BPS),
    noScheduleOrDynamicFee,
    u128(curve.sqrtMinPrice),
    u128(curve.sqrtMaxPrice),
    [noEarlyBuyer],
    u128(curve.liquidity),
    u128(curve.sqrtPrice),
    [countsSlots, FEES_IN_BOTH, atOnce],
  );
  if (at.tokens.some(({ program }) => program === TOKEN_2022_PROGRAM))
    instruction.keys.push(...at.tokens.map(({ address }) => read(badgeAddress(address))));
  return instruction;
}

export function createPosition(at: AtPosition): TransactionInstruction {
  const keys = [read(at.wallet), payer(at.nft), write(at.nftAccount), write(at.pool), position(at), authority()];
  return call("create_position", [...keys, payer(at.wallet), read(TOKEN_2022_PROGRAM), read(SYSTEM_PROGRAM)]);
}

export function lockForEver(at: AtPosition, liquidity: bigint): TransactionInstruction {
  const keys = [write(at.pool), position(at), read(at.nftAccount), signer(at.wallet)];
  return call("permanent_lock_position", keys, u128(liquidity));
}

export const addLiquidity = (at: AtPosition, liquidity: bigint, [mostA, mostB]: Amounts): TransactionInstruction =>
  call("add_liquidity", [write(at.pool), ...moving(at)], u128(liquidity), u64(mostA), u64(mostB));

export const removeLiquidity = (at: AtPosition, liquidity: bigint, [leastA, leastB]: Amounts): TransactionInstruction =>
  call("remove_liquidity", [authority(), write(at.pool), ...moving(at)], u128(liquidity), u64(leastA), u64(leastB));

export const claimFees = (at: AtPosition): TransactionInstruction =>
  call("claim_position_fee", [authority(), read(at.pool), ...moving(at)]);

/** Burns the NFT and returns the rent. The program refuses unless the position is empty. */
export function closePosition(at: AtPosition): TransactionInstruction {
  const keys = [write(at.nft), write(at.nftAccount), write(at.pool), position(at), authority()];
  return call("close_position", [...keys, write(at.wallet), signer(at.wallet), read(TOKEN_2022_PROGRAM)]);
}

export function swap(at: AtPool, sellsA: boolean, amount: bigint, least: bigint): TransactionInstruction {
  const own = sellsA ? accounts(at) : accounts(at).reverse();
  const noReferral = read(METEORA_PROGRAM);
  const keys = [authority(), write(at.pool), ...own, ...vaults(at), ...mints(at), signer(at.wallet), ...programs(at)];
  return call("swap", [...keys, noReferral], u64(amount), u64(least));
}
