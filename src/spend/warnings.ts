import { now } from "../core/clock.ts";
import type { Journal } from "./journal/journal.ts";
import type { Operation } from "./journal/records.ts";
import { findEqualOrder } from "./orders/store.ts";
import { paymentsOf } from "./payments.ts";
import type { Proposal } from "./proposal.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const MOST_LOOK_ALIKES = 5;
const ONE_STAGE = "This is one stage. More follows once it has landed, and is judged then.";

function aboutEqual(equal: Operation | undefined): string[] {
  if (equal?.state === "active") return [`An equal operation, ${equal.id}, is still pending.`];
  if (!equal || now() - equal.updatedAt >= DAY_MS) return [];
  return [`An equal operation was confirmed at ${new Date(equal.updatedAt).toISOString()}.`];
}

async function aboutEqualOrder(journal: Journal, own: Operation): Promise<string[]> {
  const id = await journal.read((query) => findEqualOrder(query, own, own.fingerprint));
  return id ? [`An equal order, ${id}, is still active. Both will run unless one is cancelled.`] : [];
}

/** For a single payment. A plan of named items, such as a list, words its own overlaps. */
async function aboutSamePayment(journal: Journal, own: Operation, proposal: Proposal): Promise<string[]> {
  const [payment, ...more] = paymentsOf(proposal).flat();
  if (!payment?.to || more.length > 0 || proposal.steps[0]?.items.length) return [];
  const { to, token, amount } = payment;
  const search = { to: [to], token, amount, since: now() - DAY_MS, withRuns: true };
  const last = (await journal.findPayments(own, search)).at(-1);
  if (!last) return [];
  const verb = last.status === "confirmed" ? "paid" : "is still paying";
  return [
    `Operation ${last.operationId} of ${new Date(last.time).toISOString()} ${verb} this recipient the same amount.`,
  ];
}

/** The plan's own warnings, and those that only the journal can give. */
export async function warningsFor(
  journal: Journal,
  operation: Operation,
  proposal: Proposal,
  equal: Operation | undefined,
  paidElsewhere: string[],
): Promise<string[]> {
  const lookAlikes = await journal.findLookAlikes(
    operation,
    proposal.payments.map(({ owner }) => owner),
    paidElsewhere,
  );
  const equals = proposal.plan.order ? await aboutEqualOrder(journal, operation) : aboutEqual(equal);
  return [
    ...(proposal.plan.warnings ?? []),
    ...(proposal.plan.continues ? [ONE_STAGE] : []),
    ...(proposal.told?.warnings ?? []),
    ...lookAlikes
      .slice(0, MOST_LOOK_ALIKES)
      .map(
        ({ address, paidBefore }) =>
          `${address} resembles ${paidBefore}, which was paid before, but is another address. Scammers plant such look-alikes.`,
      ),
    ...(equals.length > 0 ? equals : await aboutSamePayment(journal, operation, proposal)),
  ];
}
