import { expect, test } from "vitest";
import { newAddress } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPurser } from "../support/purser.ts";

const purser = await startPurser();
const { mint } = await purser.call("create_token", { name: "Sprout", symbol: "SPR", initialSupply: "7" });

test("rows within a cell are kept apart", async () => {
  expect(await purser.text("get_activity")).toContain(`; token ${mint}, amount 7|`);
});

test("the notice about strangers' text is in the text only where there is some", async () => {
  expect(await purser.text("inspect_address", { address: mint })).toMatch(/«Sprout».*\nuntrusted: /s);
  expect(await purser.text("inspect_address", { address: newAddress() })).not.toContain("untrusted");
});

test("a declined payment does not say that it was received", async () => {
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const payment = { to: newAddress(), amount: "3" };
  await decideAsOwner(purser, (await purser.call("transfer", payment)).operationId, false);
  expect(await purser.call("transfer", payment)).toMatchObject({ status: "declined", amount: "3", received: "0" });
});
