import { PurserError } from "../../core/errors.ts";
import { newId } from "../admission.ts";
import type { Journal } from "../journal/journal.ts";
import { readOperation } from "../journal/rows.ts";
import { markHeard } from "../journal/unheard.ts";
import { findOrder, listOrders, type OrderPage, type OrderSearch } from "./book.ts";
import { newOrder, type Placer } from "./draft.ts";
import type { Order, Trigger } from "./order.ts";
import { cancelOrder } from "./progress.ts";
import { assertRoomForOrder, readOrders, saveOrder } from "./store.ts";

/** One caller's way to a wallet's orders. Nothing here can place one that spends. */
export class OrderDesk {
  private readonly journal: Journal;
  private readonly owner: Pick<Placer, "cluster" | "wallet" | "network" | "caller">;

  constructor(journal: Journal, owner: OrderDesk["owner"]) {
    this.journal = journal;
    this.owner = owner;
  }

  list(search: Omit<OrderSearch, "scope">): Promise<OrderPage> {
    return this.journal.read((query) => listOrders(query, { ...search, scope: this.owner }));
  }

  /** An equal alert that is still active is given in place of a second. */
  addAlert(trigger: Trigger, summary: string, expiresAt: number): Promise<{ order: Order; isNew: boolean }> {
    const { owner } = this;
    return this.journal.write(async (query) => {
      const equal = (await readOrders(query, "watched = ?", trigger.token)).find(
        (other) =>
          !other.call &&
          [other.cluster, other.wallet, other.caller].join() === [owner.cluster, owner.wallet, owner.caller].join() &&
          JSON.stringify(other.trigger) === JSON.stringify(trigger),
      );
      if (equal) return { order: equal, isNew: false };
      await assertRoomForOrder(query, owner);
      const placer = { ...owner, id: newId(), tool: "create_alert", summary };
      return { order: await saveOrder(query, newOrder(placer, { trigger, times: 1, expiresAt })), isNew: true };
    });
  }

  /** A caller from another machine cancels only its own orders: another's may be a stop-loss or a salary. */
  cancel(id: string): Promise<Order> {
    const { caller } = this.owner;
    return this.journal.write(async (query) => {
      const order = await findOrder(query, id, this.owner);
      if (caller !== undefined && caller !== order.caller) {
        const remedy = "They can cancel it, and so can the owner, in the console or with purser orders cancel.";
        throw new PurserError("FORBIDDEN", "Another caller placed this order.", remedy);
      }
      // Whoever cancels an order of their own knows of it, so their next equal call is no retry.
      const placing = caller === order.caller ? await readOperation(query, order.id) : undefined;
      if (placing?.unheard) await markHeard(query, placing, 0);
      return cancelOrder(query, order, caller ?? "the assistant");
    });
  }
}
