import { z } from "zod";
import { EVENT_KINDS } from "../../spend/orders/order.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { orderStatus, orderWords, WATCHING, watching } from "./shared.ts";

const EVENTS_OF_EACH = 3;
const EVENTS_OF_ONE = 100;

const text = z.string().optional();

export const listOrders = defineRead({
  name: "list_orders",
  title: "List standing orders",
  description:
    "Lists scheduled payments, swap orders and alerts, active ones first, with their latest fills, failures, missed runs and alerts.",
  toolset: "orders",
  ownNetworkOnly: true,
  input: {
    orderId: z.string().max(100).optional().describe("Only this one, with more of its events"),
    limit: fields.limit(20, 200),
    offset: z.int().min(0).max(1e9).optional().describe("Orders to skip"),
  },
  output: {
    orders: z.array(
      z.object({
        orderId: z.string(),
        kind: z.enum(["payment", "swap", "alert"]),
        status: orderStatus,
        summary: z.string(),
        made: z.number(),
        failed: z.number(),
        missed: z.number(),
        nextRunAt: text,
        heldUpBy: text,
        caller: text,
      }),
    ),
    events: z.array(
      z.object({
        orderId: z.string(),
        time: z.string(),
        kind: z.enum(EVENT_KINDS),
        run: z.number().optional(),
        count: z.number().optional(),
        operationId: text,
        signature: text,
        priceUsd: text,
        detail: text,
      }),
    ),
    active: z.number(),
    total: z.number(),
    ...WATCHING,
  },
  examples: [{ request: "What orders do I have, and did any fill?", input: {} }],
  async run({ orderId: id, limit, offset }, context) {
    const [{ orderRow, eventRow }, desk] = await Promise.all([orderWords(), context.orders()]);
    const { listed, active, total } = await desk.list({
      id,
      limit,
      offset,
      events: id ? EVENTS_OF_ONE : EVENTS_OF_EACH,
    });
    return {
      orders: listed.map(({ order }) => orderRow(order)),
      events: listed.flatMap(({ order, events }) => events.map((event) => eventRow(order.id, event))),
      active,
      total,
      ...(await watching(context)),
    };
  },
});
