import { base58 } from "@scure/base";
import { formatAmount } from "../core/amounts.ts";
import { TOKEN_PROGRAMS } from "../core/programs.ts";
import type { Account } from "./account.ts";

// Read by offset: @solana/spl-token would bring all of web3.js into the first balance read.
export const MINT = { bytes: 82, supply: 36, decimals: 44, isInitialized: 45 };
const HOLDING = { bytes: 165, owner: 32, amount: 64, state: 108 };
const MULTISIG_BYTES = 355;
const EXTENDED_TYPE = { mint: 1, holding: 2 };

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
  if (!TOKEN_PROGRAMS.includes(owner) || data.length === MULTISIG_BYTES) return false;
  return data.length === baseBytes || data[HOLDING.bytes] === extendedType;
}

export function readHolding(account: Account | null): Holding | undefined {
  if (!account || !hasLayout(account, HOLDING.bytes, EXTENDED_TYPE.holding)) return undefined;
  const { data } = account;
  if (data[HOLDING.state] === 0) return undefined;
  return {
    mint: base58.encode(data.subarray(0, HOLDING.owner)),
    owner: base58.encode(data.subarray(HOLDING.owner, HOLDING.amount)),
    amount: data.readBigUInt64LE(HOLDING.amount),
  };
}

export function readMint(account: Account | null): Mint | undefined {
  if (!account || !hasLayout(account, MINT.bytes, EXTENDED_TYPE.mint)) return undefined;
  const { data } = account;
  if (data[MINT.isInitialized] === 0) return undefined;
  return { supply: data.readBigUInt64LE(MINT.supply), decimals: data.readUInt8(MINT.decimals) };
}

export function uiTokenAmount(amount: bigint, decimals: number): object {
  const uiAmountString = formatAmount(amount, decimals);
  return { amount: String(amount), decimals, uiAmount: Number(uiAmountString), uiAmountString };
}
