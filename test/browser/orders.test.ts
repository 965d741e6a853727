import { expect, test } from "vitest";
import { orderOf, until } from "../orders/support.ts";
import { skipAhead } from "../support/clock.ts";
import { openMainnet } from "../support/mainnet.ts";
import { newAddress } from "../support/nodes.ts";
import { audit, button, link, openConsole } from "./support.ts";

const mainnet = await openMainnet();

test("the owner approves an order as a whole, sees its runs, and cancels it", async () => {
  const purser = await mainnet.start({}, { limits: { SOL: { perOperation: "5" } } });
  const page = await openConsole(purser);
  await page.open("orders");
  await page.shows(/only while Purser does.*No orders here/s);

  const rent = { to: newAddress(), amount: "1.5", memo: "<b>Rent</b>", every: "1mo", times: 12 };
  const { operationId: orderId } = await purser.call("schedule_payment", rent);
  await page.open("journal");
  await link(page, "Review").click();
  await page.shows(/18 SOL in all.*cancel the order at any time/s);
  await audit(page, "order-request");
  await button(page, "Approve").click();
  await until(async () => (await purser.call("list_orders")).orders[0]?.made === 1);

  await mainnet.offer(mainnet.usdc, 300_000_000n);
  await purser.call("create_order", { from: "SOL", to: "USDC", amount: "2", priceBelowUsd: "90" });
  await purser.call("create_alert", { token: "SOL", priceAboveUsd: "200" });
  const at = new Date(Date.now() + 86_400_000).toISOString();
  const late = await purser.call("schedule_payment", { to: newAddress(), amount: "1", at, every: "1w", times: 4 });
  purser.setPolicy({ limits: { SOL: { perOperation: "0.5" } } });
  mainnet.node.surfnet.timeTravelToTimestamp(Date.parse(at) + 3_600_000);
  skipAhead(86_400_000 + 3_600_000);
  await until(async () => (await orderOf(purser, late.orderId)).heldUpBy);
  await page.open("orders");
  await page.shows(/Held up.*Alert when SOL.*below \$90.*<b>Rent<\/b>.*1 of 12 made.*Run 1 was made/s);
  await audit(page, "orders");

  await button(page, `Cancel order ${orderId}`).click();
  await page.shows(/It makes no more runs.*in the console.*1 earlier event/s);
  await audit(page, "orders-cancelled");
  expect(await orderOf(purser, orderId)).toMatchObject({ status: "cancelled", made: 1 });
});
