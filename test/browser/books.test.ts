import { expect, test } from "vitest";
import { openMainnet } from "../support/mainnet.ts";
import { newAddress } from "../support/nodes.ts";
import { audit, button, openConsole } from "./support.ts";

const mainnet = await openMainnet();

test("a contact that is saved in the console can be paid, and is named in the statement", async () => {
  const purser = await mainnet.start();
  const page = await openConsole(purser);
  await page.open("contacts");
  await page.getByLabel("Name", { exact: true }).fill("Print Shop");
  await page.getByLabel("Address, or a token's mint").fill(newAddress());
  await button(page, "Save contact").click();
  await page.shows(/1 contact/);
  await audit(page, "contacts");

  expect(await purser.call("transfer", { to: "Print Shop", amount: "0.25" })).toMatchObject({ status: "confirmed" });
  await page.open("statement");
  await button(page, "Show").click();
  await page.shows(/Balances.*−0\.25.*Print Shop/s);
  expect((await page.text()).match(/Print Shop/g)).toHaveLength(1);
  await audit(page, "statement");
});
