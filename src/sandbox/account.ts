import { PROGRAM_LAYOUT } from "../chain/loader-layouts.ts";
import { SYSTEM_PROGRAM, UPGRADEABLE_LOADER } from "../core/programs.ts";

export const RENT_PER_BYTE = 5080n;
const ACCOUNT_OVERHEAD_BYTES = 128n;

export interface Account {
  lamports: bigint;
  owner: string;
  data: Buffer;
  executable: boolean;
}

export function rentExemptMinimum(dataBytes: number | bigint): bigint {
  return (ACCOUNT_OVERHEAD_BYTES + BigInt(dataBytes)) * RENT_PER_BYTE;
}

export function rentExemptAccount(owner: string, data: Buffer): Account {
  return { lamports: rentExemptMinimum(data.length), owner, data, executable: false };
}

export function isSameAccount(a: Account | null, b: Account | null): boolean {
  if (!a || !b) return a === b;
  return a.lamports === b.lamports && a.owner === b.owner && a.executable === b.executable && a.data.equals(b.data);
}

export function walletAccount(lamports: bigint): Account {
  return { lamports, owner: SYSTEM_PROGRAM, data: Buffer.alloc(0), executable: false };
}

/** An upgradeable program's code is in a second account. */
export function codeAddressOf({ executable, owner, data }: Account): string | undefined {
  const isUpgradeable = executable && owner === UPGRADEABLE_LOADER && data.length === PROGRAM_LAYOUT.fixedSize;
  return isUpgradeable ? PROGRAM_LAYOUT.decode(data).programData : undefined;
}
