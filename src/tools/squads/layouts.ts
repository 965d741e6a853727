import {
  addDecoderSizePrefix,
  type Decoder,
  getAddressDecoder,
  getArrayDecoder,
  getBytesDecoder,
  getDiscriminatedUnionDecoder,
  getI64Decoder,
  getNullableDecoder,
  getStructDecoder,
  getU8Decoder,
  getU16Decoder,
  getU32Decoder,
  getU64Decoder,
} from "@solana/kit";
import type { Account } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import { decodeWhole } from "../../chain/layouts.ts";

// The layouts of @sqds/multisig, which the tests hold these to. The client itself is too heavy to load in a call.

export const SQUADS_PROGRAM = "SQDS4ep65T869zMMBKyuUq6aD6EgTu8psMjkvj52pCf";

/** In the program's order. */
export const PERIODS = ["once", "day", "week", "month"] as const;
export type Period = (typeof PERIODS)[number];
export const PERMISSIONS = ["propose", "vote", "execute"] as const;
export type Permission = (typeof PERMISSIONS)[number];

const address: Decoder<string> = getAddressDecoder();
const [u8, u16, u32, u64, i64] = [getU8Decoder(), getU16Decoder(), getU32Decoder(), getU64Decoder(), getI64Decoder()];
const addresses = getArrayDecoder(address);
const bytes = addDecoderSizePrefix(getBytesDecoder(), u32);
const member = getStructDecoder([
  ["address", address],
  ["mask", u8],
]);

function reader<T>(name: string, layout: Decoder<T>): (account: Account | null | undefined) => T | undefined {
  return (account) =>
    account?.owner === SQUADS_PROGRAM && tagOf(`account:${name}`).equals(account.data.subarray(0, 8))
      ? decodeWhole(layout, account.data.subarray(8))
      : undefined;
}

export const asProgramConfig = reader(
  "ProgramConfig",
  getStructDecoder([
    ["authority", address],
    ["creationFee", u64],
    ["treasury", address],
  ]),
);

export const asMultisig = reader(
  "Multisig",
  getStructDecoder([
    ["createKey", address],
    ["configAuthority", address],
    ["threshold", u16],
    ["timeLock", u32],
    ["lastIndex", u64],
    ["staleIndex", u64],
    ["rentCollector", getNullableDecoder(address)],
    ["bump", u8],
    ["members", getArrayDecoder(member)],
  ]),
);
export type Multisig = NonNullable<ReturnType<typeof asMultisig>>;

const since = getStructDecoder([["since", i64]]);

export const asProposal = reader(
  "Proposal",
  getStructDecoder([
    ["multisig", address],
    ["index", u64],
    [
      "status",
      getDiscriminatedUnionDecoder([
        ["draft", since],
        ["active", since],
        ["rejected", since],
        ["approved", since],
        ["executing", getStructDecoder([])],
        ["executed", since],
        ["cancelled", since],
      ]),
    ],
    ["bump", u8],
    ["approved", addresses],
    ["rejected", addresses],
  ]),
);
export type Votes = NonNullable<ReturnType<typeof asProposal>>;

export const asSpendingLimit = reader(
  "SpendingLimit",
  getStructDecoder([
    ["multisig", address],
    ["createKey", address],
    ["vaultIndex", u8],
    ["mint", address],
    ["amount", u64],
    ["period", u8],
    ["remaining", u64],
    ["lastReset", i64],
    ["bump", u8],
    ["spenders", addresses],
    ["recipients", addresses],
  ]),
);
/** Where a spending limit's multisig and its first spender stand. */
export const SPENDING_LIMIT_OFFSETS = { multisig: 8n, spender: 135n };

const compiledInstruction = getStructDecoder([
  ["program", u8],
  ["accounts", bytes],
  ["data", bytes],
]);
const lookup = getStructDecoder([
  ["table", address],
  ["writable", bytes],
  ["readonly", bytes],
]);

export const asVaultTransaction = reader(
  "VaultTransaction",
  getStructDecoder([
    ["multisig", address],
    ["creator", address],
    ["index", u64],
    ["bump", u8],
    ["vaultIndex", u8],
    ["vaultBump", u8],
    ["ephemeralBumps", bytes],
    ["signers", u8],
    ["writableSigners", u8],
    ["writableOthers", u8],
    ["keys", addresses],
    ["instructions", getArrayDecoder(compiledInstruction)],
    ["lookups", getArrayDecoder(lookup)],
  ]),
);
export type VaultTransaction = NonNullable<ReturnType<typeof asVaultTransaction>>;

const change = getDiscriminatedUnionDecoder([
  ["addMember", member],
  ["removeMember", getStructDecoder([["address", address]])],
  ["setThreshold", getStructDecoder([["threshold", u16]])],
  ["setTimeLock", getStructDecoder([["seconds", u32]])],
  [
    "addSpendingLimit",
    getStructDecoder([
      ["createKey", address],
      ["vaultIndex", u8],
      ["mint", address],
      ["amount", u64],
      ["period", u8],
      ["spenders", addresses],
      ["recipients", addresses],
    ]),
  ],
  ["removeSpendingLimit", getStructDecoder([["address", address]])],
  ["setRentCollector", getStructDecoder([["address", getNullableDecoder(address)]])],
]);
export type Change = ReturnType<typeof change.decode>;
export type NewSpendingLimit = Extract<Change, { __kind: "addSpendingLimit" }>;

export const asConfigTransaction = reader(
  "ConfigTransaction",
  getStructDecoder([
    ["multisig", address],
    ["creator", address],
    ["index", u64],
    ["bump", u8],
    ["changes", getArrayDecoder(change)],
  ]),
);
