import { Hono } from "hono";
import { html } from "hono/html";
import { PurserError } from "../core/errors.ts";
import { wordCancellation } from "../owner/orders.ts";
import { localUser } from "../spend/approval/decide.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Journal } from "../spend/journal/journal.ts";
import { findOrder, listOrders } from "../spend/orders/book.ts";
import { cancelOrder } from "../spend/orders/progress.ts";
import { readOrder } from "../spend/orders/store.ts";
import { ORDERS_A_PAGE, orderList } from "./views/orders.ts";
import { type Html, linkTo, live, problem, success } from "./views/parts.ts";

const PAGE = { title: "Orders" };
const EVENTS_OF_EACH = 20;

export function orderRoutes(journal: Journal): Hono {
  async function region(from = ""): Promise<Html> {
    const offset = /^\d{1,9}$/.test(from) ? Number(from) : 0;
    const search = { limit: ORDERS_A_PAGE, offset, events: EVENTS_OF_EACH };
    const list = await journal.read(async (query) =>
      orderList(await listOrders(query, search), offset, await readContacts(query)),
    );
    return live("orders", linkTo("order-list", { from: String(offset) }), list, { whileVisible: true });
  }
  const page = async (notice: Html | undefined, from?: string): Promise<Html> =>
    html`<h1>Orders</h1>${notice}${await region(from)}`;

  return new Hono()
    .get("/orders", async (c) => {
      const { cancelled, from } = c.req.query();
      const order = cancelled ? await journal.read((query) => readOrder(query, cancelled)) : undefined;
      const isOver = order && order.state !== "active";
      return c.render(await page(isOver ? success(wordCancellation(order)) : undefined, from), PAGE);
    })
    .get("/order-list", async (c) => c.html(await region(c.req.query("from"))))
    .post("/orders", async (c) => {
      const id = new URLSearchParams(await c.req.text()).get("cancel") ?? "";
      try {
        const by = `${localUser()} in the console`;
        const order = await journal.write(async (query) => cancelOrder(query, await findOrder(query, id), by));
        return c.redirect(linkTo("orders", { cancelled: order.id }), 303);
      } catch (error) {
        if (!(error instanceof PurserError)) throw error;
        c.status(422);
        return c.render(await page(problem(error)), PAGE);
      }
    });
}
