import { createHash } from "node:crypto";
import type { Terms } from "../journal/records.ts";
import type { Plan, Units } from "../plan.ts";
import type { Proposal } from "../proposal.ts";

const asText = (units: Units): Record<string, string> =>
  Object.fromEntries(Object.entries(units).map(([key, value]) => [key, String(value)]));

export const asUnits = (text: Record<string, string>): Units =>
  Object.fromEntries(Object.entries(text).map(([key, value]) => [key, BigInt(value)]));

/** A description can change while the owner decides, and no simulation need show that the call changed with it. */
function digestOf({ steps }: Plan): string | undefined {
  const described = steps.flatMap(({ isUnverified, instructions }) => (isUnverified ? instructions : []));
  return described.length > 0 ? createHash("sha256").update(JSON.stringify(described)).digest("hex") : undefined;
}

export function termsOf(proposal: Proposal): Terms {
  return {
    outflows: asText(proposal.outflows),
    receives: asText(proposal.receives),
    payments: Object.fromEntries(
      proposal.payments.map(({ owner, token, units }) => [`${owner} ${token}`, String(units)]),
    ),
    authorityChanges: proposal.authorityChanges.map((change) => JSON.stringify(change)),
    fee: String(proposal.fee),
    digest: digestOf(proposal.plan),
  };
}

const atMost = (these: Record<string, string>, those: Record<string, string>): boolean =>
  Object.entries(these).every(([key, units]) => BigInt(units) <= BigInt(those[key] ?? 0));

/** Whether a rebuilt operation is in no way worse for the owner than the one approved. */
export function isWithin(now: Terms, approved: Terms): boolean {
  return (
    now.digest === approved.digest &&
    atMost(now.outflows, approved.outflows) &&
    atMost(now.payments, approved.payments) &&
    atMost(approved.receives, now.receives) &&
    BigInt(now.fee) <= BigInt(approved.fee) &&
    now.authorityChanges.every((change) => approved.authorityChanges.includes(change))
  );
}
