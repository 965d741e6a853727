import {
  type Decoder,
  getAddressDecoder,
  getStructDecoder,
  getU8Decoder,
  getU64Decoder,
  padRightDecoder,
} from "@solana/kit";
import type { Account } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import { max } from "../../core/amounts.ts";
import { type Schedule, totalOf, vestedAt } from "./schedule.ts";

// The layout of @meteora-ag/met-lock-sdk, which the tests hold it to.

export const LOCK_PROGRAM = "LocpQgucEQHbqNABEYvBvwoxCPsSbG91A1QaQhQQqjn";
export const ESCROW_BYTES = 296;
export const ESCROW_TAG: Buffer = tagOf("account:VestingEscrow");
/** Where a node is to look for each party's address. */
export const PARTY_OFFSETS = { recipient: 8n, creator: 72n } as const;
/** The bits of `cancelMode` and `redirectMode`. */
export const MAY = { creator: 1, recipient: 2 } as const;

export interface Escrow extends Schedule {
  address: string;
  recipient: string;
  mint: string;
  creator: string;
  /** Who may name another recipient. */
  redirectMode: number;
  cancelMode: number;
  claimed: bigint;
  /** Zero unless it was cancelled. */
  cancelledAt: bigint;
}

const address: Decoder<string> = getAddressDecoder();
const [u8, u64] = [getU8Decoder(), getU64Decoder()];
const layout = getStructDecoder([
  ["recipient", address],
  ["mint", address],
  // The key that the address is derived from follows, and its bump.
  ["creator", padRightDecoder(getAddressDecoder(), 33)],
  ["redirectMode", u8],
  ["cancelMode", padRightDecoder(u8, 5)],
  ["cliffTime", u64],
  ["frequency", u64],
  ["cliffUnits", u64],
  ["periodUnits", u64],
  ["periods", u64],
  ["claimed", u64],
  ["startTime", u64],
  ["cancelledAt", u64],
]);

export function asEscrow(account: Account | null | undefined): Escrow | undefined {
  if (account?.owner !== LOCK_PROGRAM || !account.data.subarray(0, 8).equals(ESCROW_TAG)) return undefined;
  const fields = decodeWhole(layout, account.data.subarray(8));
  return fields && { ...fields, address: account.address };
}

/** What it still owes its recipient, vested or not. */
export const remainingIn = (escrow: Escrow): bigint =>
  escrow.cancelledAt > 0n ? 0n : max(0n, totalOf(escrow) - escrow.claimed);

export const claimableAt = (escrow: Escrow, unixSeconds: bigint): bigint =>
  escrow.cancelledAt > 0n ? 0n : max(0n, vestedAt(escrow, unixSeconds) - escrow.claimed);

export const unvestedAt = (escrow: Escrow, unixSeconds: bigint): bigint =>
  remainingIn(escrow) - claimableAt(escrow, unixSeconds);

/** The addresses that a mode allows. */
export const allowedBy = (mode: number, escrow: Escrow): string[] => [
  ...new Set((["creator", "recipient"] as const).flatMap((party) => (mode & MAY[party] ? escrow[party] : []))),
];
