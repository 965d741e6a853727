import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { askOwner } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";

test("in Firefox, the approval page shows the sheet, follows the server and approves", async () => {
  // Playwright needs a Firefox of its own making, and Puppeteer drives an ordinary one.
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const browser = await launch({ browser: "firefox", executablePath, timeout: 60_000 });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setViewport({ width: 500, height: 900 });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  // biome-ignore lint/performance/useDomNodeTextContent: only what is visible counts, and the notice of a stop is always there, hidden.
  const text = () => page.$eval("main", (main) => main.innerText).catch(() => "");
  const shows = (part) => expect.poll(text, { timeout: 60_000, interval: 250 }).toContain(part);

  const [node, to] = [await openNode("sandbox"), newAddress()];
  const policy = { limits: { SOL: { perOperation: "1" } } };
  const { purser, link } = await askOwner(node, policy, "transfer", { to, amount: "25" });
  await page.goto(link);
  for (const part of ["−25 SOL", to, "not paid before", "over the limit of 1"]) expect(await text()).toContain(part);
  expect(await text()).toMatch(/lapses in \d+:\d\d/);
  const approve = await page.waitForSelector("button[value=approve]:enabled");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });

  await approve.click();
  await shows("The network has confirmed it.");
  expect(await node.lamports(to)).toBe(25n * SOL);
  await purser.close();
  await shows("Purser has stopped");
  expect(faults).toEqual([]);
});
