import type { BalanceChange } from "../../chain/balance-changes.ts";
import { formatAmount, SOL_DECIMALS } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import type { Change } from "../outcome.ts";

/** How wallets show each mint. Plain JSON, because the journal keeps it. */
export type Display = Record<string, { decimals: number; scale: string }>;

/** A mint that could not be read is shown in base units, which can only overstate it. */
export function showUnits(display: Display, token: string, units: bigint): string {
  const shown = display[token];
  if (shown) return formatTokens(units, { decimals: shown.decimals, scale: BigInt(shown.scale) });
  return formatAmount(units, token === SOL ? SOL_DECIMALS : 0);
}

export function showChanges(display: Display, changes: readonly BalanceChange[]): Change[] {
  return changes.map(({ owner, token, units }) => ({ owner, token, amount: showUnits(display, token, units) }));
}
