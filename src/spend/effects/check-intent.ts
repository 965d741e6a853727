import { type BalanceChange, netChanges } from "../../chain/balance-changes.ts";
import { min } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { type Intent, spending } from "../plan.ts";
import { wordAuthorityChange } from "../policy/word-reason.ts";
import { type Display, showUnits } from "./display.ts";
import type { Effects } from "./effects.ts";

const negated = (change: BalanceChange): BalanceChange => ({ ...change, units: -change.units });

function* surprises(effects: Effects, intent: Intent, display: Display): Generator<string> {
  const show = (token: string, units: bigint): string => `${showUnits(display, token, units)} ${token}`;
  // A plan cannot know with whom the wallet shares an account. The policy judges that as a payment.
  const shared = spending(...effects.shared.map(({ token, units }): [string, bigint] => [token, units]));
  const allowed = (token: string): bigint =>
    (shared[token] ?? 0n) + (token === SOL ? min(effects.othersRent, intent.othersRent ?? 0n) : 0n);
  for (const [token, units] of Object.entries(effects.outflows)) {
    const intended = (intent.spends?.[token] ?? 0n) + allowed(token);
    if (units > intended) yield `${show(token, units)} would leave the wallet, not ${show(token, intended)}`;
  }
  for (const [token, least] of Object.entries(intent.receives ?? {})) {
    const units = allowed(token) - (effects.outflows[token] ?? 0n);
    if (units < least) yield `${show(token, units)} would arrive, not ${show(token, least)}`;
  }
  if (intent.recipients !== "market") {
    const intended = new Set(intent.recipients);
    for (const { owner, token, units } of netChanges([...effects.payments, ...effects.shared.map(negated)]))
      if (!intended.has(owner)) yield `${owner} would get ${show(token, units)}`;
  }
  for (const change of effects.authorityChanges)
    if (!intent.authorities?.includes(change.account)) yield wordAuthorityChange(change);
}

/** Throws if the simulation shows anything that the plan did not intend. */
export function checkIntent(effects: Effects, intent: Intent, display: Display): void {
  const found = [...surprises(effects, intent, display)];
  if (found.length === 0) return;
  const problem = `The transaction would do more than was asked: ${found.slice(0, 5).join("; ")}.`;
  throw new PurserError(
    "UNEXPECTED_EFFECTS",
    problem,
    "Do not work around this; check the token and the accounts involved.",
  );
}
