import { chromium } from "playwright-core";
import { afterEach, expect } from "vitest";
import { atEnd } from "../support/purser.ts";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
atEnd(() => browser.close());

const faults = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(faults.splice(0)).toEqual([]);
});

/** A tab in which a dialog or a script's error fails the test. `asked` lists every address that it fetched. */
export async function openTab(url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 760, height: 700 }, ...options });
  page.setDefaultTimeout(60_000);
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  return Object.assign(page, { asked, text: () => page.locator("main").innerText() });
}

/** With SCREENSHOTS set to a folder, saves the page there in light and dark. */
export async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`, fullPage: true });
  }
}

/** Presses Tab until the control has the focus, as someone with no mouse does. */
export async function tabTo(page, control) {
  for (let presses = 0; presses < 100; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error("The keyboard cannot reach it.");
}

export const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
export const button = (page, name) => page.getByRole("button", { name });
