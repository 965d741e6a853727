import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterEach, expect } from "vitest";
import { startConsole } from "../support/desktop.ts";
import { atEnd } from "../support/purser.ts";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
atEnd(() => browser.close());

const faults = [];
const consoles = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  await Promise.all(consoles.splice(0).map(({ stop }) => stop()));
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
  return Object.assign(page, {
    asked,
    text: () => page.locator("main").innerText(),
    shows: (part) => expect.poll(() => page.text(), { timeout: 60_000, interval: 250 }).toMatch(part),
    /** Goes to another page of the same site. */
    open: (name) => page.goto(new URL(name, page.url()).href),
  });
}

/** `purser console` with a server's settings, and a tab on it, until the test ends. */
export async function openConsole({ env }) {
  const started = await startConsole(env);
  consoles.push(started);
  return openTab(started.ticket, { viewport: { width: 1100, height: 700 } });
}

/** An error's code, an argument's name, a remedy for the model, or a command. */
const NOT_FOR_A_PAGE =
  /\b[A-Z]+_[A-Z]+:|idempotencyKey|dryRun|[Rr]epeat (the|this) (same )?call|purser (approve|log)|`/;

/** Anything that holds an amount and reaches past the window or past the box around it. */
function cutOff() {
  const outside = (element) => {
    const box = element.closest(".card, main").getBoundingClientRect();
    const { left, right } = element.getBoundingClientRect();
    return left < box.left || right > box.right;
  };
  const typed = [...document.querySelectorAll("[inputmode=decimal]")].filter(
    (one) => one.scrollWidth > one.clientWidth,
  );
  return [...[...document.querySelectorAll(".figure")].filter(outside), ...typed].map((one) => one.outerHTML);
}

/**
 * What every page must pass: axe's rules in light and dark, the owner's words only, and nothing cut off at 360 px.
 * With SCREENSHOTS set to a folder, it saves the page there wide and narrow, light and dark.
 */
export async function audit(page, name) {
  expect(await page.text()).not.toMatch(NOT_FOR_A_PAGE);
  await page.evaluate(axe.source);
  // A bar that follows the window would lie across the middle of a picture of the whole page.
  await page.locator(".save").evaluateAll((bars) => bars.map(({ style }) => style.setProperty("position", "static")));
  const wide = page.viewportSize();
  const views = [
    ["narrow", "dark", true],
    ["narrow", "light", false],
    ["wide", "dark", false],
    ["wide", "light", true],
  ];
  for (const [width, colorScheme, isChecked] of views) {
    if (!isChecked && !process.env.SCREENSHOTS) continue;
    await page.setViewportSize(width === "wide" ? wide : { width: 360, height: 700 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => scrollTo(0, 0));
    const path = `${process.env.SCREENSHOTS}/${name}-${width}-${colorScheme}.png`;
    if (process.env.SCREENSHOTS) await page.screenshot({ path, fullPage: true });
    if (!isChecked) continue;
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    expect
      .soft(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        name,
      )
      .toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(page.viewportSize().width);
    expect.soft(await page.evaluate(cutOff), name).toEqual([]);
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
export const link = (page, name) => page.getByRole("link", { name });
