import { closedTokenAccount } from "../tools/token/recipients.ts";
import type { Journal } from "./journal/journal.ts";
import { findFormerOwners } from "./journal/payees.ts";
import { type Scope, scopeKey } from "./journal/records.ts";
import type { OutsideFacts } from "./outside-history.ts";
import { recipientsOf } from "./plan.ts";
import type { Proposal } from "./proposal.ts";

/**
 * What is paid to a token account goes to its owner. So an address that was one, and now gains in its own name, has
 * been closed: it looks like an unused wallet, but its key was usually thrown away when it was made.
 */
export async function assertNoClosedAccount(
  journal: Journal,
  scope: Scope,
  { plan, payments }: Proposal,
  outside: OutsideFacts,
): Promise<void> {
  const meant = new Set(recipientsOf(plan));
  const payees = [...new Set(payments.map(({ owner }) => owner))].filter((payee) => meant.has(payee));
  if (payees.length === 0) return;
  const owners = await journal.read((query) => findFormerOwners(query, scopeKey(scope), payees));
  for (const payee of payees) {
    const owner = owners.get(payee) ?? outside.tokenAccounts.get(payee);
    if (owner) throw closedTokenAccount(payee, owner);
  }
}
