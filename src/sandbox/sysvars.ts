import { getU64Encoder, lamports, type ReadonlyUint8Array, type UnixTimestamp } from "@solana/kit";
import {
  getSysvarClockEncoder,
  getSysvarEpochScheduleEncoder,
  getSysvarRentEncoder,
  SYSVAR_CLOCK_ADDRESS,
  SYSVAR_EPOCH_SCHEDULE_ADDRESS,
  SYSVAR_RENT_ADDRESS,
  SYSVAR_STAKE_HISTORY_ADDRESS,
  type SysvarClock,
} from "@solana/sysvars";
import { type Account, RENT_PER_BYTE, rentExemptAccount } from "./account.ts";
import { type Moment, SLOT_MS, SLOTS_PER_EPOCH } from "./clock.ts";

export const SYSVAR_OWNER = "Sysvar1111111111111111111111111111111111111";
export const RENT_BURN_PERCENT = 50;

export function clockAt({ slot, epoch, unixSeconds }: Moment): SysvarClock {
  const epochStart = unixSeconds - Math.floor(((slot % SLOTS_PER_EPOCH) * SLOT_MS) / 1000);
  return {
    slot: BigInt(slot),
    epochStartTimestamp: BigInt(epochStart) as UnixTimestamp,
    epoch: BigInt(epoch),
    leaderScheduleEpoch: BigInt(epoch + 1),
    unixTimestamp: BigInt(unixSeconds) as UnixTimestamp,
  };
}

function sysvarData(address: string, now: Moment): ReadonlyUint8Array | undefined {
  switch (address) {
    case SYSVAR_CLOCK_ADDRESS:
      return getSysvarClockEncoder().encode(clockAt(now));
    case SYSVAR_RENT_ADDRESS:
      return getSysvarRentEncoder().encode({
        lamportsPerByteYear: lamports(BigInt(RENT_PER_BYTE)),
        exemptionThreshold: 1,
        burnPercent: RENT_BURN_PERCENT,
      });
    case SYSVAR_EPOCH_SCHEDULE_ADDRESS:
      return getSysvarEpochScheduleEncoder().encode({
        slotsPerEpoch: BigInt(SLOTS_PER_EPOCH),
        leaderScheduleSlotOffset: BigInt(SLOTS_PER_EPOCH),
        warmup: false,
        firstNormalEpoch: 0n,
        firstNormalSlot: 0n,
      });
    // An empty list. With no entry to ration it, the Stake program warms up or cools down any amount in one epoch.
    case SYSVAR_STAKE_HISTORY_ADDRESS:
      return getU64Encoder().encode(0);
    default:
      return undefined;
  }
}

export function sysvarAccount(address: string, now: Moment): Account | undefined {
  const data = sysvarData(address, now);
  return data && rentExemptAccount(SYSVAR_OWNER, Buffer.from(data));
}
