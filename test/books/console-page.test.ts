import { expect, test } from "vitest";
import { setContacts } from "../contacts/support.ts";
import { startConsole } from "../support/desktop.ts";
import { newAddress, openNode } from "../support/nodes.ts";

test("the console shows a statement as text, and gives its files", async () => {
  const purser = await (await openNode("sandbox")).start();
  const to = newAddress();
  await setContacts(purser, { "Print shop": to });
  await purser.call("transfer", { to, amount: "1.5", memo: "<img src=x>" });
  const { url } = await fetch((await startConsole(purser.env)).ticket);
  const get = (query) => fetch(new URL(`statement${query}`, url));
  const period = "?owner=&token=&since=2020-01-01&until=2100-01-01";

  expect(await (await get("")).text()).not.toContain("<table>");
  const page = await (await get(period)).text();
  expect(page).toContain("Complete");
  expect(page).toContain("«&lt;img src=x&gt;»");
  expect(page).toContain("<b>Print shop</b>");
  const theirs = await get(`${period.replace("owner=", "owner=Print+shop")}&format=json`);
  expect(await theirs.json()).toMatchObject({ owner: to, balances: [{ closing: "1.5" }] });
  const file = await get(`${period}&format=csv`);
  expect(file.headers.get("content-disposition")).toMatch(/^attachment; filename="statement-2020-01-01-to-.*\.csv"$/);
  expect(await file.text()).toMatch(/,Print shop,.*closing,SOL,SOL,,,98.499995/s);
  expect(await (await get("?since=soon")).text()).toContain("This is not a date.");
});
