import { z } from "zod";
import { now } from "../../core/clock.ts";
import { resolveToken } from "../../core/known-tokens.ts";
import { wordTrigger } from "../../spend/orders/trigger.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { DAY_MS, iso, PRICE_INPUT, priceWarnings, refuse, triggerOf, WATCHING, watching } from "./shared.ts";

const LIFE_MS = 365 * DAY_MS;

export const createAlert = defineRead({
  name: "create_alert",
  title: "Set a price alert",
  description:
    "Tells the owner once when a token's mainnet price in dollars reaches a level: in list_orders, the console and their webhook. It trades nothing, and watches only while Purser runs.",
  toolset: "orders",
  changesState: true,
  input: { token: fields.token(), ...PRICE_INPUT },
  output: {
    orderId: z.string(),
    status: z.enum(["active"]),
    summary: z.string(),
    duplicate: z.boolean().optional(),
    expiresAt: z.string(),
    warnings: z.array(z.string()),
    ...WATCHING,
  },
  examples: [{ request: "Tell me when SOL passes $200.", input: { token: "SOL", priceAboveUsd: "200" } }],
  async run({ token, ...prices }, context) {
    const trigger =
      triggerOf(resolveToken("mainnet", token), prices) ??
      refuse("An alert needs a price.", "Give priceBelowUsd or priceAboveUsd.");
    const [desk, aboutPrice] = await Promise.all([context.orders(), priceWarnings(context, trigger, false)]);
    const { order, isNew } = await desk.addAlert(trigger, `Alert ${wordTrigger("mainnet", trigger)}.`, now() + LIFE_MS);
    const unheard = "This server has no PURSER_NOTIFY_URL, so it shows the alert only in list_orders and the console.";
    return {
      orderId: order.id,
      status: "active" as const,
      summary: order.summary,
      duplicate: isNew ? undefined : true,
      expiresAt: iso(order.expiresAt as number),
      warnings: [...aboutPrice, ...(context.settings.notifyUrl ? [] : [unheard])],
      ...(await watching(context)),
    };
  },
});
