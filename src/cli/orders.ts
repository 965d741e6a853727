import * as words from "../owner/orders.ts";
import { withNames } from "../owner/tokens.ts";
import { localUser } from "../spend/approval/decide.ts";
import { findOrder, type Listed, listOrders } from "../spend/orders/book.ts";
import { cancelOrder } from "../spend/orders/progress.ts";
import type { CommandModule } from "./command.ts";
import { withJournal } from "./owner.ts";

const EVERYTHING = 1e9;
const EVENTS_OF_EACH = 3;

function linesOf({ order, events }: Listed): string {
  const { nextRunAt, heldUpBy, caller } = words.orderRow(order);
  const facts = [order.network, words.wordTally(order), nextRunAt && `next ${nextRunAt}`, caller && `for ${caller}`];
  const lines = [
    order.summary,
    facts.filter(Boolean).join(" · "),
    ...(heldUpBy ? [`Waiting: ${heldUpBy}`] : []),
    ...events.map((event) => `${new Date(event.time).toISOString()}  ${words.wordEvent(event)}`),
  ];
  const heading = `${order.id}  ${words.orderStanding(order).label}`;
  return [heading, ...lines.map((line) => `  ${withNames(order, line)}`), ""].join("\n");
}

export const list: CommandModule = {
  async run(invocation, id: string | undefined, { json }: { json?: boolean }) {
    const search = { id, limit: EVERYTHING, events: id || json ? EVERYTHING : EVENTS_OF_EACH };
    const page = await withJournal(invocation, (journal) => journal.read((query) => listOrders(query, search)));
    const notice = words.wordWatching(page);
    if (!json) return console.log([...page.listed.map(linesOf), page.total > 0 ? notice : "No orders."].join("\n"));
    const orders = page.listed.map(({ order, events }) => ({
      ...words.orderRow(order),
      network: order.network,
      wallet: order.wallet,
      events: events.map((event) => words.eventRow(order.id, event)),
    }));
    console.log(JSON.stringify({ orders, notice }, null, 2));
  },
};

/** Cancelling moves no money, so it needs no terminal. */
export const cancel: CommandModule = {
  async run(invocation, id: string) {
    const order = await withJournal(invocation, (journal) =>
      journal.write(async (query) => cancelOrder(query, await findOrder(query, id), `${localUser()} in a terminal`)),
    );
    console.log(`${withNames(order, order.summary)}\n${words.wordCancellation(order)}`);
  },
};
