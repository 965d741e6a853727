import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import type { Admitted } from "../journal/journal.ts";
import { closedApproval, type Operation } from "../journal/records.ts";
import type { Facts } from "../policy/facts.ts";
import { type Bounds, newOrder, type OrderDraft } from "./draft.ts";
import { rentOf } from "./mandate.ts";
import { isNextRun, type Order } from "./order.ts";
import { isTooLate } from "./schedule.ts";

// Both run inside the journal's lock, as part of admission.

/** Only an order that the owner has approved gets a mandate. */
export function placeOrder(operation: Operation, { terms }: OrderDraft, { payments, ...bounds }: Bounds): Admitted {
  const approval = operation.state === "approved" ? operation.approval : undefined;
  return {
    operation: {
      ...operation,
      state: "confirmed",
      unheard: true,
      preview: undefined,
      error: undefined,
      approval: closedApproval(approval),
    },
    transactions: [],
    order: { ...newOrder(operation, terms, approval && { ...bounds, grounds: approval.grounds ?? [] }), payments },
  };
}

/** The order with this operation as its open run, which no other operation can then be. */
export function openRun(order: Order | undefined, { id, run }: Operation, facts: Facts): Order {
  if (!run || !facts.run || !isNextRun(order, run))
    throw new PurserError("CANCELLED", "The order has ended, or another server has this run.", "");
  // The machine may have slept, or its clock been put right, since the run was taken up.
  if (isTooLate(order, run.number, now())) throw new PurserError("CANCELLED", "The time for this run has passed.", "");
  const { mandate } = order;
  const rent = mandate ? rentOf(facts.run, mandate) : 0n;
  return {
    ...order,
    open: { operationId: id, rent: String(rent) },
    mandate: mandate && { ...mandate, rent: String(BigInt(mandate.rent) - rent) },
  };
}
