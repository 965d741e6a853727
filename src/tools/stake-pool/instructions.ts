import { getU32Encoder, getU64Encoder } from "@solana/kit";
import {
  type AccountMeta,
  PublicKey,
  SYSVAR_CLOCK_PUBKEY,
  SYSVAR_STAKE_HISTORY_PUBKEY,
  TransactionInstruction,
} from "@solana/web3.js";
import { joinParts, type Part, payer, read, signer, write } from "../../chain/anchor.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import type { ListedValidator, StakePool } from "./layouts.ts";

/** An instruction's first byte. */
export const TAG = {
  updateValidator: 6,
  updateBalance: 7,
  depositSol: 14,
  withdrawSol: 16,
  depositSolWithSlippage: 25,
  withdrawSolWithSlippage: 26,
} as const;

const [u32, u64] = [getU32Encoder().encode, getU64Encoder().encode];
const FOR_STAKE = [SYSVAR_CLOCK_PUBKEY.toBase58(), SYSVAR_STAKE_HISTORY_PUBKEY.toBase58(), STAKE_PROGRAM];
/** As the operators' own update does, it moves stake that has cooled down into the reserve. */
const MERGE = [0];

/** Holds the pool's stake, and mints its token. */
export const authorityOf = ({ program, address }: Pick<StakePool, "program" | "address">): string =>
  deriveAddress(program, [new PublicKey(address), "withdraw"]);

function call(pool: StakePool, tag: number, keys: AccountMeta[], parts: Part[] = []): TransactionInstruction {
  const own = tag === TAG.updateValidator ? read(pool.address) : write(pool.address);
  return new TransactionInstruction({
    programId: new PublicKey(pool.program),
    keys: [own, read(authorityOf(pool)), ...keys],
    data: joinParts([[tag], ...parts]),
  });
}

const signing = (authority: string | null): AccountMeta[] => (authority ? [signer(authority)] : []);

/** The wallet, and its account of the pool's token. */
export interface Holder {
  wallet: string;
  account: string;
}

export function depositSol(
  pool: StakePool,
  { wallet, account }: Holder,
  lamports: bigint,
  leastUnits: bigint,
): TransactionInstruction {
  const referrer = account;
  const keys = [write(pool.reserve), payer(wallet), ...[account, pool.feeAccount, referrer, pool.mint].map(write)];
  const programs = [SYSTEM_PROGRAM, pool.tokenProgram].map(read);
  return call(
    pool,
    TAG.depositSolWithSlippage,
    [...keys, ...programs, ...signing(pool.depositAuthority)],
    [u64(lamports), u64(leastUnits)],
  );
}

export function withdrawSol(
  pool: StakePool,
  { wallet, account }: Holder,
  units: bigint,
  leastLamports: bigint,
): TransactionInstruction {
  const keys = [signer(wallet), ...[account, pool.reserve, wallet, pool.feeAccount, pool.mint].map(write)];
  const programs = [...FOR_STAKE, pool.tokenProgram].map(read);
  return call(
    pool,
    TAG.withdrawSolWithSlippage,
    [...keys, ...programs, ...signing(pool.withdrawalAuthority)],
    [u64(units), u64(leastLamports)],
  );
}

function updateValidator(pool: StakePool, validator: ListedValidator): TransactionInstruction {
  const seeds = [new PublicKey(validator.voteAccount), new PublicKey(pool.address)];
  const stake = deriveAddress(pool.program, validator.seed ? [...seeds, joinParts([u32(validator.seed)])] : seeds);
  const transient = deriveAddress(pool.program, ["transient", ...seeds, joinParts([u64(validator.transientSeed)])]);
  const keys = [write(pool.validatorList), write(pool.reserve), ...FOR_STAKE.map(read), write(stake), write(transient)];
  return call(pool, TAG.updateValidator, keys, [u32(validator.index), MERGE]);
}

/** Brings a pool up to this epoch. Anyone may, and doing it twice does no harm. */
export function update(pool: StakePool, stale: readonly ListedValidator[]): TransactionInstruction[] {
  const keys = [write(pool.validatorList), read(pool.reserve), write(pool.feeAccount), write(pool.mint)];
  return [
    ...stale.map((validator) => updateValidator(pool, validator)),
    call(pool, TAG.updateBalance, [...keys, read(pool.tokenProgram)]),
  ];
}
