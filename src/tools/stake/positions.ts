import { type Clock, getAccountsAndClock } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { isoTime } from "../../core/lenient.ts";
import {
  asStakeAccount,
  getStakeAccounts,
  isLockedUp,
  isWithheld,
  STAKE_ACCOUNT_SIZE,
  type StakeAccount,
  type StakeState,
  stakeStateAt,
} from "./stake-accounts.ts";

/** The latest time that a date can hold; a lockup may name a later one. */
const LAST_SECOND = 8_640_000_000_000n;

/** A stake account as it stands now. */
export interface Position extends StakeAccount {
  state: StakeState;
  /** Lamports that are delegated and not yet free. */
  staked: bigint;
  withdrawable: bigint;
  /** What must stay in an account that is not emptied. */
  rent: bigint;
  /** In words, while a lockup lasts. */
  lockedUntil?: string;
  /** Locked up, and not under the withdrawer's own custody. */
  isWithheld: boolean;
}

function lockupEnd({ lockup }: StakeAccount, clock: Clock): string {
  const time =
    lockup.unixSeconds > LAST_SECOND ? "the end of time" : isoTime(Number(max(0n, lockup.unixSeconds)) * 1000);
  return [lockup.epoch > clock.epoch && `epoch ${lockup.epoch}`, lockup.unixSeconds > clock.unixSeconds && time]
    .filter(Boolean)
    .join(" and ");
}

function positionOf(stake: StakeAccount, clock: Clock, rentNow: bigint): Position {
  const state = stakeStateAt(stake, clock.epoch);
  const staked = state === "inactive" ? 0n : (stake.delegation?.lamports ?? 0n);
  // Rent changes, and versions of the Stake program differ in which of the two figures they hold an account to.
  const rent = max(stake.rentReserve, rentNow);
  const position = { ...stake, state, staked, rent, isWithheld: isWithheld(stake, clock) };
  if (isLockedUp(stake, clock)) return { ...position, withdrawable: 0n, lockedUntil: lockupEnd(stake, clock) };
  return { ...position, withdrawable: staked === 0n ? stake.lamports : max(0n, stake.lamports - staked - rent) };
}

/** Every stake account of which `owner` is the staker or the withdrawer, in one round trip. Largest first, withheld last. */
export async function getPositions(chain: Chain, owner: string): Promise<Position[]> {
  const [{ clock }, rent, ...lists] = await Promise.all([
    getAccountsAndClock(chain, []),
    chain.rent(STAKE_ACCOUNT_SIZE),
    getStakeAccounts(chain, owner, "withdrawer"),
    getStakeAccounts(chain, owner, "staker"),
  ]);
  const unique = new Map(lists.flat().map((stake) => [stake.address, stake]));
  return [...unique.values()]
    .map((stake) => positionOf(stake, clock, rent))
    .sort((a, b) => Number(a.isWithheld) - Number(b.isWithheld) || Number(b.lamports - a.lamports));
}

/** Refuses unless the wallet has this role in the account. */
export async function getOwnPosition(
  chain: Chain,
  wallet: string,
  address: string,
  role: "staker" | "withdrawer",
): Promise<Position> {
  const [{ accounts, clock }, rent] = await Promise.all([
    getAccountsAndClock(chain, [address]),
    chain.rent(STAKE_ACCOUNT_SIZE),
  ]);
  const stake = asStakeAccount(accounts[0] ?? null);
  const remedy = "Find this wallet's stake accounts with list_stakes.";
  if (!stake) throw new PurserError("NOT_FOUND", `There is no stake account at ${address}.`, remedy);
  if (stake[role] !== wallet)
    throw new PurserError("INVALID_INPUT", `The ${role} of ${address} is ${stake[role]}, not this wallet.`, remedy);
  return positionOf(stake, clock, rent);
}
