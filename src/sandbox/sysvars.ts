import { type Account, RENT_PER_BYTE, rentExemptAccount } from "./account.ts";
import { type Moment, SLOT_MS, SLOTS_PER_EPOCH } from "./clock.ts";

const SYSVAR_OWNER = "Sysvar1111111111111111111111111111111111111";
export const RENT_BURN_PERCENT = 50;

function words(...values: (number | bigint)[]): Buffer {
  return Buffer.from(BigInt64Array.from(values, BigInt).buffer);
}

/** Slot, epoch start time, epoch, leader schedule epoch and time, in the Clock sysvar's order. */
export function clockFields({ slot, epoch, unixSeconds }: Moment): [bigint, bigint, bigint, bigint, bigint] {
  const epochStart = unixSeconds - Math.floor(((slot % SLOTS_PER_EPOCH) * SLOT_MS) / 1000);
  return [BigInt(slot), BigInt(epochStart), BigInt(epoch), BigInt(epoch + 1), BigInt(unixSeconds)];
}

function rentData(): Buffer {
  const exemptionThreshold = Buffer.from(Float64Array.of(1).buffer);
  return Buffer.concat([words(RENT_PER_BYTE), exemptionThreshold, Buffer.of(RENT_BURN_PERCENT)]);
}

function sysvarData(address: string, now: Moment): Buffer | undefined {
  switch (address) {
    case "SysvarC1ock11111111111111111111111111111111":
      return words(...clockFields(now));
    case "SysvarRent111111111111111111111111111111111":
      return rentData();
    case "SysvarEpochSchedu1e111111111111111111111111":
      return Buffer.concat([words(SLOTS_PER_EPOCH, SLOTS_PER_EPOCH), Buffer.of(0), words(0, 0)]);
    // With no entry to ration it, the Stake program warms up or cools down any amount in one epoch.
    case "SysvarStakeHistory1111111111111111111111111":
      return words(0);
    default:
      return undefined;
  }
}

export function sysvarAccount(address: string, now: Moment): Account | undefined {
  const data = sysvarData(address, now);
  return data && rentExemptAccount(SYSVAR_OWNER, data);
}
