import { FORMER_MATTERS_MS, type FormerAddress, quoteName } from "../core/address-book.ts";
import { now } from "../core/clock.ts";
import type { Payment } from "../core/payments.ts";
import type { Reason } from "./policy/reasons.ts";
import type { SpendCall } from "./spend-call.ts";

/**
 * A name that has changed its meaning gives a repeated call another fingerprint. So a payment is doubted if the same
 * was made in the last day under what the name meant before. A key already tells a repeat from a new call.
 */
export async function renamedDoubts(
  { request, services, identity }: SpendCall,
  payments: Payment[],
): Promise<Reason[]> {
  if (request.idempotencyKey !== undefined) return [];
  const since = now() - FORMER_MATTERS_MS;

  async function wasPaid(address: string, former: FormerAddress): Promise<boolean> {
    if (former.until < since || former.address === address) return false;
    const before = (meaning: string): string => (meaning === address ? former.address : meaning);
    for (const { to, token, amount } of payments.filter(({ to, token }) => to === address || token === address)) {
      const search = { to: to === undefined ? undefined : [before(to)], token: before(token), amount, since };
      if ((await services.journal.findPayments(identity, search)).length > 0) return true;
    }
    return false;
  }

  const doubts: Reason[] = [];
  for (const { name, address, former, earlier = [] } of request.contacts ?? []) {
    for (const meant of former ? [former, ...earlier] : []) {
      if (!(await wasPaid(address, meant))) continue;
      const text = `${quoteName(name)} used to mean ${meant.address}, and the same payment was made with that in the last 24 hours. This would pay it again.`;
      doubts.push({ kind: "doubt", text });
      break;
    }
  }
  return doubts;
}
