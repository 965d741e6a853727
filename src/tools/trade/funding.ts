import { getAccount } from "../../chain/accounts.ts";
import { LAMPORTS_PER_SIGNATURE } from "../../chain/fees.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, formatSol, max, min, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { associatedAddress, getTokenAccounts } from "../token/token-accounts.ts";
import { type Draw, drawFrom } from "../token/token-transfer.ts";
import { type Side, unitsToSell } from "./pair.ts";

/** A wallet with no SOL could never sell or send what it bought. */
export const SOL_KEPT_BY_ALL = 10_000_000n;

export interface Funding {
  /** The base units to sell. */
  amount: bigint;
  /** The wallet's SOL. */
  lamports: bigint;
  /** What must first come from the wallet's other accounts, since an exchange takes from the associated one only. */
  gather: Draw[];
}

/** Base units that are needed, and how many more are to be ready if the wallet has them. */
export interface Need {
  least: bigint;
  most: bigint;
}

function unitsOf(asked: Amount | Need, from: Side, spare: bigint): bigint | "all" {
  if ("least" in asked) return max(asked.least, min(asked.most, spare));
  return asked.isAll ? "all" : unitsToSell(asked, from);
}

function solToSell(asked: Amount | Need, from: Side, lamports: bigint): bigint {
  const wanted = unitsOf(asked, from, lamports - SOL_KEPT_BY_ALL);
  const units = wanted === "all" ? lamports - SOL_KEPT_BY_ALL : wanted;
  if (units > 0n && units < lamports) return units;
  throw new PurserError(
    "INSUFFICIENT_FUNDS",
    `The wallet has ${formatSol(lamports)} SOL, and needs some for the fee and rent.`,
    lamports > SOL_KEPT_BY_ALL
      ? `Give a smaller amount, or "all", which keeps ${formatSol(SOL_KEPT_BY_ALL)} SOL.`
      : "Add SOL to the wallet.",
  );
}

/** Settles the amount, and refuses one that the wallet lacks before any service is asked. */
export async function readFunding(chain: Chain, wallet: string, from: Side, asked: Amount | Need): Promise<Funding> {
  const { token } = from;
  const [own, held] = await Promise.all([
    getAccount(chain, wallet),
    from.id === SOL ? [] : getTokenAccounts(chain, wallet, { mint: token.address }),
  ]);
  const lamports = own?.lamports ?? 0n;
  if (from.id === SOL) return { amount: solToSell(asked, from, lamports), lamports, gather: [] };

  const spare = sum(held.map(({ amount, state }) => (state.isFrozen ? 0n : amount)));
  const units = unitsOf(asked, from, spare);
  const draws = units === 0n ? [] : drawFrom(held, units, token);
  const amount = sum(draws.map(({ units }) => units));
  const source = associatedAddress(wallet, token.address, token.program);
  const lacking = amount - min(amount, held.find(({ address }) => address === source)?.amount ?? 0n);
  const others = held.filter(({ address }) => address !== source);
  return { amount, lamports, gather: lacking > 0n ? drawFrom(others, lacking, token) : [] };
}

/** `upFront` is the SOL that must be paid out before the swap returns any. */
export function assertCanAdvance({ lamports }: Funding, upFront: bigint): void {
  const needed = upFront + LAMPORTS_PER_SIGNATURE;
  if (lamports >= needed) return;
  throw new PurserError(
    "INSUFFICIENT_FUNDS",
    `This needs ${formatSol(needed)} SOL at hand, with the fee and rent, and the wallet has ${formatSol(lamports)}.`,
    `It is ${formatSol(needed - lamports)} SOL short: add that, or use that much less SOL.`,
  );
}
