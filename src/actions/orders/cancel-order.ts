import { z } from "zod";
import { defineRead } from "../define.ts";
import { orderStatus, orderWords, WATCHING, watching } from "./shared.ts";

export const cancelOrder = defineRead({
  name: "cancel_order",
  title: "Cancel a standing order",
  description: "Ends a scheduled payment, swap order or alert. Runs that were already made stay as they are.",
  toolset: "orders",
  changesState: true,
  input: { orderId: z.string().max(100).describe("From list_orders") },
  output: { orderId: z.string(), status: orderStatus, summary: z.string(), message: z.string(), ...WATCHING },
  examples: [{ request: "Cancel that order.", input: { orderId: "3f9c2a71d04be856" } }],
  async run({ orderId }, context) {
    const order = await (await context.orders()).cancel(orderId);
    const message = (await orderWords()).wordCancellation(order);
    return { orderId: order.id, status: order.state, summary: order.summary, message, ...(await watching(context)) };
  },
});
