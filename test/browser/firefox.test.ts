import { firefox } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { askOwner } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";

test("in Firefox, the approval page shows the sheet, follows the server and approves", async () => {
  // This channel drives an ordinary Firefox, over WebDriver BiDi.
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 500, height: 900 } });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));

  const [node, to] = [await openNode("sandbox"), newAddress()];
  const { purser, link } = await askOwner(node, { limits: { SOL: { perOperation: "1" } } }, "transfer", {
    to,
    amount: "25",
  });
  await page.goto(link);
  const text = await page.locator("main").innerText();
  for (const part of ["−25 SOL", to, "not paid before", "over the limit of 1"]) expect(text).toContain(part);
  expect(text).toMatch(/lapses in \d+:\d\d/);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });

  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("heading", { name: "Confirmed" }).waitFor();
  expect(await node.lamports(to)).toBe(25n * SOL);
  await purser.close();
  await page.getByText("Purser has stopped").waitFor();
  expect(faults).toEqual([]);
});
