import type { BalanceChange } from "../../chain/balance-changes.ts";
import { min } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { type Display, showUnits } from "../effects/display.ts";
import type { Effects } from "../effects/effects.ts";
import { type Intent, intendedGain, spending, type Units } from "../plan.ts";

const gainsOf = (wallet: string, changes: readonly BalanceChange[]): Units =>
  spending(
    ...changes.filter(({ owner }) => owner === wallet).map(({ token, units }): [string, bigint] => [token, units]),
  );

/** The worst change in each token that a trade's simulation and slippage allow, the fee apart. Base units as text. */
export function worstAllowed(wallet: string, intent: Intent, { changes, othersRent }: Effects): Record<string, string> {
  const simulated = gainsOf(wallet, changes);
  // Only SOL that is bought can slip. Otherwise the simulation has the rent in it, and the limits counted no more.
  const rent = intent.receives?.[SOL] ? min(othersRent, intent.othersRent ?? 0n) : 0n;
  const worst = (token: string): bigint =>
    min(simulated[token] ?? 0n, intendedGain(intent, token) - (token === SOL ? rent : 0n));
  const tokens = Object.keys({ ...simulated, ...intent.spends, ...intent.receives });
  return Object.fromEntries(tokens.map((token) => [token, String(worst(token))]));
}

/** By how many whole tokens what landed is worse than that, or undefined if it is not. `landed` is without the fee. */
export function missingFrom(
  wallet: string,
  landed: readonly BalanceChange[],
  allowed: Record<string, string>,
  display: Display,
): Record<string, string> | undefined {
  const gains = gainsOf(wallet, landed);
  const missing = Object.keys({ ...allowed, ...gains }).flatMap((token) => {
    const units = BigInt(allowed[token] ?? 0) - (gains[token] ?? 0n);
    return units > 0n ? [[token, showUnits(display, token, units)]] : [];
  });
  return missing.length > 0 ? Object.fromEntries(missing) : undefined;
}
