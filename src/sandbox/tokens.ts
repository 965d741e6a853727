import { toBase58 } from "@exodus/bytes/base58.js";
import { ACCOUNT_SIZE, AccountLayout, AccountType, MINT_SIZE, MintLayout, MULTISIG_SIZE } from "@solana/spl-token";
import { formatAmount } from "../core/amounts.ts";
import { TOKEN_PROGRAMS } from "../core/programs.ts";
import type { Account } from "./account.ts";

// Every transaction reads these, so only the fields that are needed are taken from the makers' layouts.
const offsetsIn = <Field extends string>(layout: { offsetOf(field: string): number | undefined }, ...fields: Field[]) =>
  Object.fromEntries(fields.map((field) => [field, layout.offsetOf(field)])) as Record<Field, number>;
export const MINT = offsetsIn(MintLayout, "supply", "decimals", "isInitialized");
const HOLDING = offsetsIn(AccountLayout, "owner", "amount", "state");

export interface Holding {
  mint: string;
  owner: string;
  amount: bigint;
}

export interface Mint {
  supply: bigint;
  decimals: number;
}

function hasLayout({ owner, data }: Account, baseBytes: number, extendedType: number): boolean {
  if (!TOKEN_PROGRAMS.includes(owner) || data.length === MULTISIG_SIZE) return false;
  return data.length === baseBytes || data[ACCOUNT_SIZE] === extendedType;
}

export function readHolding(account: Account | null): Holding | undefined {
  if (!account || !hasLayout(account, ACCOUNT_SIZE, AccountType.Account)) return undefined;
  const { data } = account;
  if (data[HOLDING.state] === 0) return undefined;
  return {
    mint: toBase58(data.subarray(0, HOLDING.owner)),
    owner: toBase58(data.subarray(HOLDING.owner, HOLDING.amount)),
    amount: data.readBigUInt64LE(HOLDING.amount),
  };
}

export function readMint(account: Account | null): Mint | undefined {
  if (!account || !hasLayout(account, MINT_SIZE, AccountType.Mint)) return undefined;
  const { data } = account;
  if (data[MINT.isInitialized] === 0) return undefined;
  return { supply: data.readBigUInt64LE(MINT.supply), decimals: data.readUInt8(MINT.decimals) };
}

export function uiTokenAmount(amount: bigint, decimals: number): object {
  const uiAmountString = formatAmount(amount, decimals);
  return { amount: String(amount), decimals, uiAmount: Number(uiAmountString), uiAmountString };
}
