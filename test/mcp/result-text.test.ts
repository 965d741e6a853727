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

test("the structured result names the fields that hold strangers' text, and leaves their values alone", async () => {
  await purser.call("request_airdrop");
  const portfolio = await purser.call("get_portfolio");
  expect(portfolio.untrustedFields.toSorted()).toEqual(["holdings[].name", "holdings[].symbol"]);
  expect(portfolio.holdings).toContainEqual(expect.objectContaining({ name: "Sprout" }));
  expect((await purser.call("get_activity")).untrustedFields).toEqual(["transactions[].summary"]);
  expect((await purser.call("inspect_address", { address: newAddress() })).untrustedFields).toBeUndefined();
});

test("an error carries its code in _meta", async () => {
  const codeOf = async (server, ...call) => (await server.raw(...call))._meta?.["purser/code"];
  expect(await codeOf(purser, "transfer", { to: mint, amount: "1" })).toBe("UNSAFE_RECIPIENT");
  expect(await codeOf(purser, "get_balance", { tokn: mint })).toBe("INVALID_INPUT");
  expect(await codeOf(await startPurser({ PURSER_READ_ONLY: "true" }), "request_airdrop")).toBe("UNSUPPORTED");
  expect(await codeOf(purser, "get_balance")).toBeUndefined();
});
