import { getU64Encoder } from "@solana/kit";
import { type AccountMeta, PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { anchorCall, type Part, payer, read, write } from "../../chain/anchor.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { MEMO_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import type { Token } from "../token/tokens.ts";
import { type Escrow, LOCK_PROGRAM, MAY } from "./escrow.ts";
import type { Schedule } from "./schedule.ts";

type Mint = Pick<Token, "address" | "program">;

const NO_HOOK_ACCOUNTS = [0];
const u64 = getU64Encoder().encode;

export const escrowAddress = (base: string): string => deriveAddress(LOCK_PROGRAM, ["escrow", new PublicKey(base)]);

const accountOf = (owner: string, { address, program }: Mint): AccountMeta =>
  write(associatedAddress(owner, address, program));

function call(name: string, keys: AccountMeta[], ...parts: Part[]): TransactionInstruction {
  const events = [read(deriveAddress(LOCK_PROGRAM, ["__event_authority"])), read(LOCK_PROGRAM)];
  return anchorCall(LOCK_PROGRAM, name, [...keys, ...events], [...parts, NO_HOOK_ACCOUNTS]);
}

export interface NewEscrow {
  /** A throwaway key, from which its address follows. */
  base: string;
  creator: string;
  /** The creator's token account. */
  source: string;
  recipient: string;
  token: Mint;
  schedule: Schedule;
  isCancellable: boolean;
}

/** Its token account must be open. Nobody can change its recipient. */
export function createEscrow(terms: NewEscrow): TransactionInstruction {
  const { base, creator, source, recipient, token, schedule, isCancellable } = terms;
  const { startTime, cliffTime, frequency, cliffUnits, periodUnits, periods } = schedule;
  const escrow = escrowAddress(base);
  const keys = [payer(base), write(escrow), read(token.address), accountOf(escrow, token), payer(creator)];
  return call(
    "create_vesting_escrow_v2",
    [...keys, write(source), read(recipient), read(token.program), read(SYSTEM_PROGRAM)],
    ...[startTime, cliffTime, frequency, cliffUnits, periodUnits, periods].map((value) => u64(value)),
    [0, isCancellable ? MAY.creator : 0],
  );
}

/** Pays at most `units` into the recipient's associated account. */
export function claim({ address, recipient }: Escrow, token: Mint, units: bigint): TransactionInstruction {
  const from = [write(address), read(token.address), accountOf(address, token)];
  const to = [payer(recipient), accountOf(recipient, token)];
  return call("claim_v2", [...from, ...to, read(MEMO_PROGRAM), read(token.program)], u64(units));
}

/** Both parties' associated accounts must be open. The rent of the escrow's goes to its creator. */
export function cancel({ address, creator, recipient }: Escrow, token: Mint, signer: string): TransactionInstruction {
  const accounts = [address, creator, recipient].map((owner) => accountOf(owner, token));
  const keys = [write(address), write(token.address), ...accounts, write(creator), payer(signer)];
  return call("cancel_vesting_escrow", [...keys, read(MEMO_PROGRAM), read(token.program)]);
}

export const metadataAddress = (escrow: string): string =>
  deriveAddress(LOCK_PROGRAM, ["escrow_metadata", new PublicKey(escrow)]);

/** Gives the creator the rent of an escrow that is cancelled or wholly claimed. */
export function close({ address, creator }: Escrow, token: Mint): TransactionInstruction {
  const own = [write(address), write(metadataAddress(address)), write(token.address), accountOf(address, token)];
  const keys = [...own, accountOf(creator, token), payer(creator), read(token.program), read(MEMO_PROGRAM)];
  return call("close_vesting_escrow", keys);
}
