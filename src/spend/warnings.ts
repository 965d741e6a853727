import type { Journal } from "./journal/journal.ts";
import type { Operation, Scope } from "./journal/records.ts";
import type { Proposal } from "./proposal.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const MOST_LOOK_ALIKES = 5;

function aboutEqual(equal: Operation | undefined): string[] {
  if (equal?.state === "active") return [`An equal operation, ${equal.id}, is still pending.`];
  if (!equal || Date.now() - equal.updatedAt >= DAY_MS) return [];
  return [`An equal operation was confirmed at ${new Date(equal.updatedAt).toISOString()}.`];
}

/** The plan's own warnings, and those that only the journal can give. */
export async function warningsFor(
  journal: Journal,
  scope: Scope,
  proposal: Proposal,
  equal: Operation | undefined,
): Promise<string[]> {
  const lookAlikes = await journal.findLookAlikes(
    scope,
    proposal.payments.map(({ owner }) => owner),
  );
  return [
    ...(proposal.plan.warnings ?? []),
    ...(proposal.told?.warnings ?? []),
    ...lookAlikes
      .slice(0, MOST_LOOK_ALIKES)
      .map(
        ({ address, paidBefore }) =>
          `${address} resembles ${paidBefore}, which was paid before, but is another address. Scammers plant such look-alikes.`,
      ),
    ...aboutEqual(equal),
  ];
}
