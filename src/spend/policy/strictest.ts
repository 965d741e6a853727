import { min } from "../../core/amounts.ts";
import type { Limits, Policy } from "./load-policy.ts";
import { toQuantity } from "./quantity.ts";

const lower = (a: string | undefined, b: string | undefined): string | undefined =>
  a === undefined || (b !== undefined && toQuantity(b) < toQuantity(a)) ? b : a;

const inBoth = (a: string[], b: string[]): string[] => a.filter(Set.prototype.has, new Set(b));

function allowedByBoth<All extends "any" | undefined>(a: string[] | All, b: string[] | All): string[] | All {
  if (!Array.isArray(a)) return b;
  return Array.isArray(b) ? inBoth(a, b) : a;
}

function joined<Value>(
  a: Map<string, Value>,
  b: Map<string, Value>,
  join: (a: Value, b: Value) => Value,
): Map<string, Value> {
  const all = new Map(a);
  for (const [key, value] of b) all.set(key, join(a.get(key) ?? value, value));
  return all;
}

const lowerLimits = (first: Limits, second: Limits): Limits =>
  joined(first, second, (a, b) => ({
    perOperation: lower(a.perOperation, b.perOperation),
    perDay: lower(a.perDay, b.perDay),
  }));

/** The policy that allows only what both allow. */
export function strictest(a: Policy, b: Policy): Policy {
  return {
    mode: "file",
    limits: lowerLimits(a.limits, b.limits),
    covered: allowedByBoth(a.covered, b.covered),
    callers: joined(a.callers, b.callers, lowerLimits),
    recipients: allowedByBoth(a.recipients, b.recipients),
    buy: allowedByBoth(a.buy, b.buy),
    maxFee: min(a.maxFee, b.maxFee),
    maxSlippageBps: Math.min(a.maxSlippageBps, b.maxSlippageBps),
    maxPriceImpactPercent: Math.min(a.maxPriceImpactPercent, b.maxPriceImpactPercent),
    trustedPrograms: inBoth(a.trustedPrograms, b.trustedPrograms),
    overLimit: a.overLimit === "refuse" ? "refuse" : b.overLimit,
    names: [...a.names, ...b.names],
    notices: [],
  };
}
