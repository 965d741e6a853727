import { getStakeStateAccountDecoder, STAKE_PROGRAM_ADDRESS, type Stake } from "@solana-program/stake";
import { type Account, type Clock, decodeAccount } from "../../chain/accounts.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";

export const STAKE_ACCOUNT_SIZE = 200;
const LAYOUT = getStakeStateAccountDecoder();
/** A node filters accounts by offset, which the client does not give. */
const ROLE_OFFSETS = { staker: 12, withdrawer: 44 } as const;

export type StakeState = "activating" | "active" | "deactivating" | "inactive";

export interface Delegation {
  /** The validator's vote account. */
  voter: string;
  lamports: bigint;
  activationEpoch: bigint;
  /** Absent until the stake is deactivated. */
  deactivationEpoch?: bigint;
}

export interface StakeAccount {
  address: string;
  /** Everything in the account: stake, rewards and rent. */
  lamports: bigint;
  rentReserve: bigint;
  staker: string;
  withdrawer: string;
  lockup: { unixSeconds: bigint; epoch: bigint; custodian: string | null };
  delegation?: Delegation;
}

function delegationOf({ delegation }: Stake): Delegation {
  const { voterPubkey: voter, stake: lamports, activationEpoch, deactivationEpoch } = delegation;
  return {
    voter,
    lamports,
    activationEpoch,
    deactivationEpoch: deactivationEpoch === U64_MAX ? undefined : deactivationEpoch,
  };
}

/** Undefined for any other account, and for a stake account that has no authorities yet, or no longer. */
export function asStakeAccount(account: Account | null): StakeAccount | undefined {
  if (account?.owner !== STAKE_PROGRAM_ADDRESS || account.data.length < STAKE_ACCOUNT_SIZE) return undefined;
  const state = decodeWhole(LAYOUT, account.data)?.state;
  if (!state || !("fields" in state)) return undefined;
  const [{ rentExemptReserve, authorized, lockup }, stake] = state.fields;
  const { unixTimestamp: unixSeconds, epoch, custodian } = lockup;
  return {
    address: account.address,
    lamports: account.lamports,
    rentReserve: rentExemptReserve,
    ...authorized,
    lockup: { unixSeconds, epoch, custodian: custodian === SYSTEM_PROGRAM ? null : custodian },
    delegation: stake && delegationOf(stake),
  };
}

/** Takes a change to need one epoch. It takes more only when much of the whole network's stake moves at once. */
export function stakeStateAt({ delegation }: StakeAccount, epoch: bigint): StakeState {
  if (!delegation || delegation.activationEpoch === delegation.deactivationEpoch) return "inactive";
  const { activationEpoch, deactivationEpoch } = delegation;
  if (deactivationEpoch !== undefined) return epoch > deactivationEpoch ? "inactive" : "deactivating";
  // Stake from the genesis block has the largest number for its activation epoch.
  return epoch > activationEpoch || activationEpoch === U64_MAX ? "active" : "activating";
}

/** Whether a lockup still stops withdrawals that the custodian has not signed. */
export function isLockedUp({ lockup }: StakeAccount, clock: Clock): boolean {
  return lockup.unixSeconds > clock.unixSeconds || lockup.epoch > clock.epoch;
}

/** Anyone can put stake in another's name and lock it under their own custody. It is then not that owner's money. */
export function isWithheld(stake: StakeAccount, clock: Clock): boolean {
  return isLockedUp(stake, clock) && stake.lockup.custodian !== stake.withdrawer;
}

/** The stake accounts in which `wallet` has this role, in one request. The money is the withdrawer's. */
export async function getStakeAccounts(
  chain: Chain,
  wallet: string,
  role: keyof typeof ROLE_OFFSETS = "withdrawer",
): Promise<StakeAccount[]> {
  const memcmp = { offset: BigInt(ROLE_OFFSETS[role]), bytes: wallet as never, encoding: "base58" } as const;
  const found = await chain.rpc
    .getProgramAccounts(STAKE_PROGRAM_ADDRESS, { encoding: "base64", filters: [{ memcmp }] })
    .send();
  return found.flatMap(({ pubkey, account }) => asStakeAccount(decodeAccount(pubkey, account)) ?? []);
}
