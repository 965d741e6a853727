import { type Account, type Clock, decodeAccount, rpcAddress } from "../../chain/accounts.ts";
import { addressAt } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";

export const STAKE_ACCOUNT_SIZE = 200;
const INITIALIZED = 1;
const DELEGATED = 2;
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

function decodeDelegation(data: Buffer): Delegation {
  const deactivationEpoch = data.readBigUInt64LE(172);
  return {
    voter: addressAt(data, 124),
    lamports: data.readBigUInt64LE(156),
    activationEpoch: data.readBigUInt64LE(164),
    deactivationEpoch: deactivationEpoch === U64_MAX ? undefined : deactivationEpoch,
  };
}

/** Undefined for any other account, and for a stake account that has no authorities yet. */
export function asStakeAccount(account: Account | null): StakeAccount | undefined {
  if (account?.owner !== STAKE_PROGRAM || account.data.length < STAKE_ACCOUNT_SIZE) return undefined;
  const { address, lamports, data } = account;
  const tag = data.readUInt32LE(0);
  if (tag !== INITIALIZED && tag !== DELEGATED) return undefined;
  const custodian = addressAt(data, 92);
  return {
    address,
    lamports,
    rentReserve: data.readBigUInt64LE(4),
    staker: addressAt(data, ROLE_OFFSETS.staker),
    withdrawer: addressAt(data, ROLE_OFFSETS.withdrawer),
    lockup: {
      unixSeconds: data.readBigInt64LE(76),
      epoch: data.readBigUInt64LE(84),
      custodian: custodian === SYSTEM_PROGRAM ? null : custodian,
    },
    delegation: tag === DELEGATED ? decodeDelegation(data) : undefined,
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

/** The stake accounts in which `wallet` has this role, in one request. The money is the withdrawer's. */
export async function getStakeAccounts(
  chain: Chain,
  wallet: string,
  role: keyof typeof ROLE_OFFSETS = "withdrawer",
): Promise<StakeAccount[]> {
  const memcmp = { offset: BigInt(ROLE_OFFSETS[role]), bytes: wallet as never, encoding: "base58" } as const;
  const found = await chain.rpc
    .getProgramAccounts(rpcAddress(STAKE_PROGRAM), { encoding: "base64", filters: [{ memcmp }] })
    .send();
  return found.flatMap(({ pubkey, account }) => asStakeAccount(decodeAccount(pubkey, account)) ?? []);
}
