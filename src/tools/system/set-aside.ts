import { formatSol } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";

/** Enough for the few transactions that bring staked or wrapped SOL back. */
const FEE_RESERVE = 100_000n;

export interface Means {
  balance: bigint;
  /** Of the account that the SOL goes into. */
  rent: bigint;
  rentMinimum: bigint;
}

/** The lamports to stake or wrap. An empty wallet could not pay the fee to get them back, so some always stay. */
export function setAside(asked: bigint | "all", { balance, rent, rentMinimum }: Means): bigint {
  const kept = rentMinimum + FEE_RESERVE;
  const most = balance - rent - kept;
  if (most > 0n && (asked === "all" || asked <= most)) return asked === "all" ? most : asked;
  throw new PurserError(
    "INSUFFICIENT_FUNDS",
    `The wallet has ${formatSol(balance)} SOL, of which ${formatSol(rent + kept)} is needed for rent and fees.`,
    most > 0n ? `Give at most ${formatSol(most)} SOL.` : "Add SOL to the wallet.",
  );
}
